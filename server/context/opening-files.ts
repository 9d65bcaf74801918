import type { Attachment } from '../../shared/methods.ts';
import { Refusal } from '../base/errors.ts';
import { stemOf } from '../base/relative.ts';
import type { Run } from '../base/run.ts';
import { isSource } from '../code/grammars.ts';
import { testedFiles } from '../code/tested-files.ts';
import { isTestFile } from '../code/tests/test-files.ts';
import { keywordsIn } from '../intent/keywords.ts';
import { isExcluded } from '../workspace/discovery/excluded.ts';
import type { Files } from '../workspace/files.ts';
import type { TextFile } from '../workspace/text-file.ts';
import { findDefinitions, findRareWords } from './definitions.ts';
import { Mentions, type Place } from './mentions.ts';

export interface OpeningFile {
  file: TextFile;
  /** The lines that matter most. */
  from?: number;
  to?: number;
  attachments: Attachment[];
}

export interface Clues {
  attachments: Attachment[];
  /** The output of a failing check. */
  failure?: string;
}

const MOST_NAMED = 8;
const MOST_TRACED = 4;
const MOST_GUESSED = 3;
const SMALL_PROJECT = 5;

/** The files that come with the first prompt, the likeliest to be edited first. `paths` are all the workspace's files. */
export async function chooseFiles(
  run: Run,
  files: Files,
  paths: readonly string[],
  clues: Clues,
): Promise<OpeningFile[]> {
  const choice = new Choice(run, files);
  for (const attachment of clues.attachments) await choice.attach(attachment);

  const mentions = new Mentions(run.root, paths);
  await choice.add(mentions.in(run.request), MOST_NAMED);
  await choice.add(unlistedNames(run), MOST_GUESSED);
  const pointedAt = mentions.in(clues.failure ?? '').filter(({ path, from }) => from || isSource(path));
  // Runners also name the files that pass, but give a line only for those that fail.
  const frames = pointedAt.filter(({ from }) => from);
  await choice.add(frames.length > 0 ? frames : pointedAt, MOST_TRACED);
  if (run.policy.guessesFiles) await guess(run, choice, paths, clues.failure);

  const weight = ({ file, attachments }: OpeningFile): number => {
    if (attachments.some(({ kind }) => kind !== 'file')) return 3;
    if (isTestFile(file.path)) return run.brief.testChanges ? 2 : 0;
    return isSource(file.path) ? 2 : 1;
  };
  const chosen = choice.all().sort((a, b) => weight(b) - weight(a));
  // A tiny model rewrites any test that it is shown, and the failure quotes the line that matters.
  const withoutTests = chosen.filter((entry) => weight(entry) > 0);
  return run.policy.guessesFiles && clues.failure && withoutTests.some(({ file }) => isSource(file.path))
    ? withoutTests
    : chosen;
}

/** An ignored file, such as a log, is in no listing, but a request may still name it. */
function unlistedNames({ brief }: Run): Place[] {
  const names = brief.fileNames.filter((name) => !isExcluded(name));
  return names.slice(0, MOST_NAMED).map((path) => ({ path }));
}

/** What a model that looks nothing up would need. */
async function guess(run: Run, choice: Choice, paths: readonly string[], failure = ''): Promise<void> {
  const isSubject = (path: string): boolean => isSource(path) && !isTestFile(path);
  const hasSubject = (): boolean => choice.all().some(({ file }) => isSubject(file.path));
  const definitions = async (names: string[]): Promise<Place[]> =>
    (await findDefinitions(run, names)).filter(({ path }) => isSubject(path));

  await choice.add(await definitions(run.brief.symbols), MOST_GUESSED);
  if (run.brief.renames) {
    const users = await findRareWords(run, run.brief.symbols, SMALL_PROJECT);
    await choice.add(
      users.filter(({ path }) => isSubject(path)),
      MOST_GUESSED,
    );
  }
  const tests = choice.all().filter(({ file }) => isTestFile(file.path));
  const failing = new Set(keywordsIn(failure));
  const named = (path: string): number => Number(failing.has(stemOf(path).toLowerCase()));
  const tested = tests.flatMap(({ file }) => testedFiles(file, paths)).sort((a, b) => named(b) - named(a));
  await choice.add(
    tested.map((path) => ({ path })),
    MOST_GUESSED,
  );
  if (choice.all().length > tests.length) return;

  await choice.add(await definitions(run.brief.keywords.filter((word) => /^\w+$/.test(word))), MOST_GUESSED);
  const sources = paths.filter((path) => isSubject(path) || /\.(html|css)$/.test(path));
  if (hasSubject()) return;
  if (sources.length <= SMALL_PROJECT)
    await choice.add(
      sources.map((path) => ({ path })),
      SMALL_PROJECT,
    );
  // Too weak a clue to choose a file to change.
  else if (!run.brief.change) await choice.add(await findRareWords(run, run.brief.keywords, 2), 2);
}

class Choice {
  private readonly chosen = new Map<string, OpeningFile>();

  constructor(
    private readonly run: Run,
    private readonly files: Files,
  ) {}

  all(): OpeningFile[] {
    return [...this.chosen.values()];
  }

  /** Takes at most `max` new files. Missing and refused ones are passed over. */
  async add(places: readonly Place[], max: number): Promise<void> {
    const limit = this.chosen.size + max;
    for (const place of places) {
      if (this.chosen.size >= limit) return;
      await this.take(place);
    }
  }

  async attach(attachment: Attachment): Promise<void> {
    const { path, startLine: from, endLine: to } = attachment;
    const taken = await this.take({ path, from, to });
    if (typeof taken !== 'string') taken.attachments.push(attachment);
    else this.run.emit({ type: 'notice', level: 'warning', text: `An attachment was left out. ${taken}` });
  }

  /** The file's entry, or why it has none. */
  private async take({ path, from, to }: Place): Promise<OpeningFile | string> {
    try {
      const file = this.chosen.get(path)?.file ?? (await this.files.read(path));
      if (!file) return `${path} does not exist.`;
      const entry = this.chosen.get(file.path) ?? { file, attachments: [] };
      if (!entry.from) Object.assign(entry, { from, to });
      this.chosen.set(file.path, entry);
      return entry;
    } catch (error) {
      if (error instanceof Refusal) return error.message;
      throw error;
    }
  }
}
