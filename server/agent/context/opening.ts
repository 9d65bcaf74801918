import type { Message } from '../../../shared/events.ts';
import type { Attachment } from '../../../shared/methods.ts';
import { fenced, listed, oneLine } from '../../../shared/text.ts';
import type { Run } from '../../base/run.ts';
import { fitting, shareOut } from '../../base/shares.ts';
import { isSource } from '../../code/grammars.ts';
import type { CodeSymbol } from '../../code/symbols.ts';
import type { Files } from '../../project/files/files.ts';
import { unseenInstructions } from '../../project/files/instructions.ts';
import { showFile, shownLines } from '../../project/files/show.ts';
import type { TextFile } from '../../project/files/text-file.ts';
import type { Located } from '../locate/locate.ts';
import { SymbolIndex } from '../locate/symbol-index.ts';
import { type Section, showOutline, showSuspects } from './functions.ts';
import { chooseFiles, LARGEST_WHOLE_FILE, type OpeningFile } from './opening-files.ts';
import { projectMap } from './project-map.ts';

interface Options {
  attachments: Attachment[];
  budget: number;
  located: Located;
  /** Earlier turns came before this one. */
  followUp?: boolean;
  /** The messages of earlier turns, if the model still has them. */
  continued?: readonly Message[];
}

// In characters.
const MAP = 900;
/** About 1,300 tokens. */
const FUNCTIONS = 5400;
const EXCERPT = 3000;
const LEAST_SHARE = 400;
const LONGEST_QUOTE = 600;
const INSTRUCTIONS_SHARE = 0.8;

/** What comes with the first prompt, within `budget` characters: AGENTS.md, a map, files, then single functions. */
export async function openingContext(run: Run, files: Files, o: Options): Promise<Section> {
  const { policy, brief, workingSet } = run;
  const index = new SymbolIndex(run, files.read);
  const chosen = policy.openingFiles
    ? await chooseFiles(run, files, o.located, o.attachments, o.followUp)
    : { files: [], functions: [] };

  const inside = [...chosen.files, ...chosen.functions].map(({ file }) => file.path);
  const rules = await unseenInstructions(run, (path) => files.read(path), inside, o.budget * INSTRUCTIONS_SHARE);
  let room = o.budget - (rules?.text.length ?? 0);
  // A tiny model that has its code would only copy the map into its reply, and a located failure needs none.
  const located = inside.length > 0 && (o.located.failing !== undefined || (policy.copies && brief.change));
  const mapped = policy.projectMap && !o.continued && !located;
  const map = mapped
    ? await projectMap(run, index, o.located.paths, Math.min(MAP, room / (inside.length > 0 ? 4 : 1.1)))
    : '';
  room -= map.length;

  const isKnown = ({ file, attachments }: OpeningFile): boolean =>
    !!o.continued && workingSet.hasWhole(file) && attachments.length === 0;
  const others = chosen.files.filter(
    (one) => !isKnown(one) && (!rules?.shown.some(({ path }) => path === one.file.path) || brief.change),
  );
  const wasShown = ({ text, shown }: Section): boolean =>
    shown.every(({ path, hash }) => workingSet.files.get(path)?.hash === hash) &&
    !!o.continued?.some(({ content }) => content.includes(text));
  const share = Math.min(FUNCTIONS, room / (others.length > 0 ? 2 : 1.05));
  const functions = showSuspects(chosen.functions, share).filter((section) => !wasShown(section));
  room -= functions.reduce((sum, { text }) => sum + text.length + 2, 0);

  const sections = [rules, { text: map, shown: [] }, ...(await showAll(run, index, others, room))];
  return {
    text: [...sections, ...functions].flatMap((section) => section?.text || []).join('\n\n'),
    // The file that is seen last is taken for the one to change.
    shown: [...sections, ...functions.toReversed()].flatMap((section) => section?.shown ?? []),
  };
}

async function showAll(
  run: Run,
  index: SymbolIndex,
  chosen: readonly OpeningFile[],
  budget: number,
): Promise<Section[]> {
  const size = ({ file }: OpeningFile): number => Math.min(file.text.length + file.path.length + 20, LEAST_SHARE);
  let needed = 0;
  const kept = chosen.filter((entry) => {
    needed += size(entry);
    return needed <= budget;
  });
  const left = chosen.slice(kept.length).map(({ file }) => file.path);
  const note = left.length > 0 ? `No room to show: ${listed(left, 4)}` : '';
  const pieces = kept.map(async (entry) => {
    const from = entry.from ?? lineAbout(run, entry.file);
    const isLong = entry.file.text.length > budget / kept.length || entry.file.text.length > LARGEST_WHOLE_FILE;
    const symbols = isLong && !from ? ((await index.in(entry.file.path))?.symbols ?? []) : [];
    return (share: number) => showOne({ ...entry, from }, symbols, share);
  });
  const shown = shareOut(budget - note.length - 2 * (kept.length + 2), await Promise.all(pieces));
  return [{ text: note, shown: [] }, ...shown.reverse()];
}

/** The first line with a name from the request, or else with the rarest of its words. */
function lineAbout({ brief }: Run, file: TextFile): number | undefined {
  const lines = shownLines(file).map((line) => line.toLowerCase());
  const holding = (word: string): number[] =>
    lines.flatMap((line, i) => (line.includes(word.toLowerCase()) ? i + 1 : []));
  // In source, a word that no function holds is more likely in the licence than in what matters.
  const words = isSource(file.path) ? [] : brief.keywords.filter((word) => !file.path.toLowerCase().includes(word));
  const rarest = words
    .map(holding)
    .filter((found) => found.length > 0)
    .sort((a, b) => a.length - b.length);
  return [...brief.symbols.map(holding), ...rarest].flat()[0];
}

function showOne({ file, from, to, attachments }: OpeningFile, symbols: readonly CodeSymbol[], share: number): Section {
  const lines = shownLines(file);
  const notes = fitting(
    attachments.flatMap((attachment) => describe(attachment, file.path, lines, share / 4)),
    share / 2,
  );
  const budget = share - notes.reduce((sum, note) => sum + note.length + 1, 0);
  let view = showFile(file, { budget: Math.min(budget, LARGEST_WHOLE_FILE) });
  if (view.clipped && !from && symbols.length > 0) return showOutline(file, symbols, Math.min(budget, MAP * 2));
  if (view.clipped) {
    const range = from ? around(lines, from, to ?? from, Math.min(budget * 0.6, EXCERPT)) : {};
    view = showFile(file, { budget: from ? budget : Math.min(budget, EXCERPT), ...range });
  }
  return { text: [...notes, view.text].join('\n'), shown: [view.shown] };
}

/** The range `first` to `last`, widened on both sides up to `size` characters. */
function around(lines: readonly string[], first: number, last: number, size: number): { from: number; to: number } {
  const start = Math.min(first, lines.length);
  const end = Math.max(last, start);
  const spare = size - lines.slice(start - 1, end).join('\n').length;
  const above = fitting(lines.slice(0, start - 1).reverse(), spare * 0.4).length;
  return { from: start - above, to: end + fitting(lines.slice(end), spare * 0.6).length };
}

/** Files are shown without line numbers, so the lines that a selection or diagnostic means are quoted. */
function describe(attachment: Attachment, path: string, lines: readonly string[], room: number): string[] {
  const { kind, startLine, endLine = startLine, message = '' } = attachment;
  if (kind !== 'diagnostic' && !startLine) return [];
  const place = `${path}${startLine ? `:${startLine}` : ''}${startLine && endLine !== startLine ? `-${endLine}` : ''}`;
  const heading =
    kind === 'diagnostic' ? `Problem at ${place}: ${oneLine(message, 400)}` : `The user selected ${place}`;
  const meant = startLine ? lines.slice(startLine - 1, endLine) : [];
  const quoted = fitting(meant, Math.min(room, LONGEST_QUOTE));
  if (quoted.length === 0) return [heading];
  return [`${heading}${quoted.length < meant.length ? ', which begins' : ''}\n${fenced(quoted.join('\n'))}`];
}
