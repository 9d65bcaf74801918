import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { nameOf } from '../base/relative.ts';
import type { Run } from '../base/run.ts';
import { grammarFor } from '../code/grammars.ts';
import { makeRecipe, readMakefile, readScripts, readSmall } from '../code/manifests.ts';
import { parseScript } from '../code/shell/parse.ts';
import { isCheckConfig } from '../code/tests/config.ts';
import { isTestFile } from '../code/tests/test-files.ts';
import { weakening } from '../code/tests/weakening.ts';
import { listFiles } from '../workspace/discovery/list.ts';
import type { Files } from '../workspace/files.ts';
import { fileOf } from './runners.ts';
import { stepsOf } from './steps.ts';

const MAX_FILES = 3000;
const MAX_CHARS = 16 * 1024 * 1024;
const CHECK_NAME = /test|smoke|(?:^|[_.-])(?:check|verify|validate|ci)s?[_.-]/i;
/** A program that asserts things about another file is a test. One that stands alone is the code as well. */
const ASSERTS = /^assert\b/m;
const IMPORTS_OWN = /(?:require\(|from )['"]\.|^from \S+ import /m;

/** The tests and the check's definition as they were before the run touched them. */
export class Baseline {
  private readonly texts = new Map<string, string>();
  /** The files that the check runs as its tests, whatever their names. */
  private scripts = new Set<string>();
  private hadTests = false;
  private taken = false;
  private unseenChanges = false;

  constructor(
    private readonly run: Run,
    private readonly files: Files,
  ) {}

  /** Called before the first command that could change a file. Edits keep their own originals. */
  async take(check: string | undefined): Promise<void> {
    const { run } = this;
    if (this.taken || run.brief.testChanges) return;
    this.taken = true;
    this.scripts = await this.scriptsOf(check ?? '');
    const paths = new Set([...run.workingSet.changed.keys(), '.npmrc', ...(await listFiles(run.root, run.signal))]);
    // Configuration first, and Rust sources last, in case the bounds are reached.
    const rank = (path: string): number => (isCheckConfig(path) ? 0 : path.endsWith('.rs') ? 2 : 1);
    const relevant = [...paths].filter((path) => this.guards(path)).sort((a, b) => rank(a) - rank(b));
    let size = 0;
    for (const path of relevant) {
      const edited = this.files.original(path);
      if (edited === null) continue;
      this.hadTests ||= !isCheckConfig(path);
      const text = edited ?? (this.texts.size < MAX_FILES && size < MAX_CHARS ? readSmall(run.root, path) : undefined);
      if (text === undefined) continue;
      this.texts.set(path, text);
      size += text.length;
    }
  }

  /** A background process can change a test at any time, with no event to say so. */
  expectUnseenChanges(): void {
    this.unseenChanges = true;
  }

  /** How the run has weakened the tests, unless it was asked to change them. */
  async weakened(): Promise<string | undefined> {
    const { brief, root, workingSet } = this.run;
    if (brief.testChanges) return undefined;
    // A test may rewrite its own data files.
    const others = [...workingSet.commandChanges, ...(this.unseenChanges ? this.texts.keys() : [])];
    const suspects = others.filter((path) => grammarFor(path) || isCheckConfig(path) || path.endsWith('.snap'));
    for (const path of new Set([...workingSet.changed.keys(), ...suspects])) {
      if (!this.guards(path)) continue;
      const created = workingSet.changed.get(path) === 'created';
      const newConfig = created && this.hadTests && isCheckConfig(path) ? '' : undefined;
      const before = this.texts.get(path) ?? (created ? newConfig : this.files.original(path));
      const after = existsSync(join(root, path)) ? await this.current(path) : null;
      if (typeof before !== 'string' || after === undefined) continue;
      const reason = weakening(path, before, after, this.scripts.has(path));
      if (reason) return reason;
    }
    return undefined;
  }

  /** Read as the original was: an edit's is decoded, and a snapshot is not. */
  private async current(path: string): Promise<string | undefined> {
    const decoded = this.files.original(path) === this.texts.get(path) || !this.texts.has(path);
    const file = decoded ? await this.files.read(path).catch(() => undefined) : undefined;
    return file?.text ?? readSmall(this.run.root, path);
  }

  /** Follows `check` through package scripts, make targets and shell scripts to the files that it runs. */
  private async scriptsOf(check: string): Promise<Set<string>> {
    const { root } = this.run;
    const found = new Set<string>();
    // The set grows as it is walked.
    const texts = new Set([check]);
    for (const text of texts) {
      for (const step of await stepsOf(await parseScript(text), root)) {
        const [program, target = '', name = ''] = step.words;
        const recipe = program === 'make' ? makeRecipe(readMakefile(root), target) : undefined;
        for (const line of recipe ?? []) texts.add(line.replace(/^[@+-]+/, ''));
        if (program === 'npm') texts.add(readScripts(root).get(name) ?? '');
        const file = fileOf(step);
        const source = file && (this.files.original(file) ?? readSmall(root, file));
        if (!file || !source) continue;
        if (grammarFor(file) === 'bash') texts.add(source);
        if (CHECK_NAME.test(nameOf(file)) || (ASSERTS.test(source) && IMPORTS_OWN.test(source))) found.add(file);
      }
    }
    return found;
  }

  private guards(path: string): boolean {
    return isTestFile(path) || isCheckConfig(path) || path.endsWith('.rs') || this.scripts.has(path);
  }
}
