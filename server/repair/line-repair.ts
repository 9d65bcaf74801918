import { count } from '../../shared/text.ts';
import type { Baseline } from '../agent/check-steps.ts';
import { continueLine } from '../agent/inference.ts';
import type { Session } from '../agent/session.ts';
import { traced } from '../agent/steps.ts';
import { Refusal } from '../base/errors.ts';
import { indentOf } from '../code/indentation.ts';
import type { Definition } from '../code/outline.ts';
import { syntaxError } from '../code/syntax.ts';
import { focusFile } from '../dialects/focus.ts';
import { changeResult } from '../tools/file-change.ts';
import type { ToolResult } from '../tools/tool.ts';
import type { Changed } from '../workspace/files.ts';
import type { TextFile } from '../workspace/text-file.ts';
import { suspectsIn } from './suspects.ts';

const MOST_LINES = 40;
const LONGEST_LINE = 200;
const MOST_REQUESTS = 60;
/** The check runs for each guess, so it has to be quick. */
const SLOWEST_CHECK_MS = 3000;
/** Characters of the file shown above a function, and of the failure. */
const ABOVE = 800;
const HINT = 300;

interface Row {
  index: number;
  /** The offset from which the model is shown the file. */
  from: number;
}

function rowsOf(text: string, { lead, body, docstring, end }: Definition): Row[] {
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length - 1;
  const from = lead <= ABOVE ? 0 : text.lastIndexOf('\n', lead) + 1;
  const start = docstring?.end ?? body?.start ?? end;
  const opensLine = text.slice(text.lastIndexOf('\n', start) + 1, start).trim() === '';
  const [first, last] = [lineAt(start) + (opensLine ? 0 : 1), lineAt(end)];
  // A function on one line has no line of its own.
  if (first > last) return docstring ? [] : [{ index: last, from }];
  return Array.from({ length: last - first + 1 }, (_, i) => ({ index: first + i, from }));
}

/** The failing calls, as comments to put above the code. */
function hintOf(path: string, failure: string, suspects: readonly Definition[]): string {
  const calls = failure
    .split('\n')
    .map((line) => line.replace(/^\S+:\d+: /, '').trim())
    .filter((line) => line.length < HINT && suspects.some(({ name }) => line.includes(`${name}(`)));
  const mark = /\.(?:py|rb|sh|bash)$/.test(path) ? '#' : '//';
  return [...new Set(calls)]
    .slice(0, 2)
    .map((line) => `${mark} ${line}\n`)
    .join('');
}

/**
 * A tiny model copies a bug that it can see, but often writes the right line when it sees only the code before it.
 * So it is made to continue the failing function from one place after another, and wherever it departs from the
 * file, the check judges that change.
 */
class Search {
  private readonly lines: string[];
  private readonly tried = new Set<string>();
  private requests: number;

  constructor(
    private readonly session: Session,
    private readonly file: TextFile,
    /** The text before the model's own attempt. Each guess starts from it. */
    private readonly original: string,
    private readonly baseline: Baseline,
    private readonly hint: string,
  ) {
    this.lines = original.split('\n');
    this.requests = Math.min(MOST_REQUESTS, session.run.settings.maxSteps);
  }

  async run(rows: readonly Row[]): Promise<ToolResult> {
    for (const row of rows) {
      const changed = await this.mend(row, rows);
      const line = row.index + 1;
      if (changed) return { ...changeResult(changed), line, outcome: `line ${line}, on try ${this.tried.size}` };
    }
    return { parts: [], outcome: `none passed in ${count(this.tried.size, 'try', 'tries')}`, failed: true };
  }

  private async mend({ index, from }: Row, rows: readonly Row[]): Promise<Changed | undefined> {
    const { firstCut, hardCodes, readGuess } = await import('./line-guesses.ts');
    const { run, model } = this.session.bench;
    const line = this.lines[index] ?? '';
    const above = [...this.lines.slice(0, index), ''].join('\n').slice(from);
    const twins = rows.map((row) => row.index).filter((i) => this.lines[i]?.trim() === line.trim());
    let cut = line.length > LONGEST_LINE ? undefined : firstCut(line);
    while (cut !== undefined && this.requests-- > 0) {
      const doing = `Guessing at line ${index + 1}`;
      const text = await continueLine(run, model, this.hint + above + line.slice(0, cut), line.length - cut, doing);
      if (text === undefined) throw new Refusal('The model server did not continue plain text.');
      const guess = readGuess(line, cut, text, this.lines[index + 1]);
      for (const replacement of guess.replacements) {
        if (hardCodes(line, replacement, this.original, this.baseline.text)) continue;
        const changed =
          (await this.attempt([index], replacement)) ?? (twins.length > 1 && (await this.attempt(twins, replacement)));
        if (changed) return changed;
      }
      cut = guess.next;
    }
    return undefined;
  }

  /** Keeps the change only if the check passes with it. */
  private async attempt(indexes: readonly number[], replacement: readonly string[]): Promise<Changed | undefined> {
    const { files, checker } = this.session.bench;
    const { path } = this.file;
    const put = (line: string): string[] => replacement.map((one) => indentOf(line) + one.trim());
    const text = this.lines.flatMap((line, i) => (indexes.includes(i) ? put(line) : line)).join('\n');
    if (text === this.original || this.tried.has(text) || (await syntaxError(path, text))) return undefined;
    this.tried.add(text);
    const { command, ms } = this.baseline;
    const seconds = Math.ceil(1 + (ms * 3) / 1000);
    return files.tryOut(this.file, text, async () => {
      return (await checker.execute(command, { budget: 0, seconds })).verdict === 'passed';
    });
  }
}

/** Searches for one line that mends the check, where that needs nobody's approval. True if it found and kept one. */
export async function repairLine(session: Session, baseline: Baseline): Promise<boolean> {
  const { run, bench } = session;
  const current = await focusFile(run, bench.files);
  const others = [...run.workingSet.changed.keys()].filter((changed) => changed !== current?.path);
  if (!current || others.length > 0) return false;
  const file = { ...current, text: bench.files.original(current.path) ?? current.text };
  if (run.settings.edits !== 'auto' || baseline.ms > SLOWEST_CHECK_MS) return false;
  if (!bench.files.onDisk(file.path) || !(await bench.commands.preapproved(baseline.command))) return false;
  const suspects = await suspectsIn(file, baseline.text);
  const rows = suspects.flatMap((suspect) => rowsOf(file.text, suspect));
  if (rows.length === 0 || rows.length > MOST_LINES) return false;

  run.guard('line-repair', `${count(rows.length, 'line')} of ${file.path}`);
  const search = new Search(session, current, file.text, baseline, hintOf(file.path, baseline.text, suspects));
  const step = await traced(run, { name: 'line_repair', args: { path: file.path } }, () => search.run(rows));
  return step.state === 'ok';
}
