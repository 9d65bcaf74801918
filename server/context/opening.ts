import type { Seen } from '../../shared/events.ts';
import type { Attachment } from '../../shared/methods.ts';
import { fenced, listed, oneLine } from '../../shared/text.ts';
import type { Run } from '../base/run.ts';
import { fitting, shareOut } from '../base/shares.ts';
import { listFiles } from '../workspace/discovery/list.ts';
import type { Files } from '../workspace/files.ts';
import { unseenInstructions } from '../workspace/instructions.ts';
import { linesOf, showFile } from '../workspace/show.ts';
import type { TextFile } from '../workspace/text-file.ts';
import { lineAbout } from './definitions.ts';
import { type Clues, chooseFiles, type OpeningFile } from './opening-files.ts';
import { projectMap } from './project-map.ts';

interface Options extends Clues {
  budget: number;
  /** The workspace's files, if the caller has listed them already. */
  paths?: readonly string[];
}

interface Section {
  text: string;
  shown: Seen[];
}

// In characters.
const MAP = 900;
const LARGEST_WHOLE_FILE = 12_000;
const EXCERPT = 3000;
const LEAST_SHARE = 400;
const LONGEST_QUOTE = 600;
const INSTRUCTIONS_SHARE = 0.8;

/** What comes with the first prompt, within `budget` characters: AGENTS.md, a map, then files, the likeliest last. */
export async function openingContext(run: Run, files: Files, o: Options): Promise<Section> {
  const [withFiles, withMap] = [run.policy.openingFiles, run.policy.projectMap];
  const paths = o.paths ?? (withFiles || withMap ? await listFiles(run.root, run.signal) : []);
  const chosen = withFiles ? await chooseFiles(run, files, paths, o) : [];

  const inside = chosen.map(({ file }) => file.path);
  const rules = await unseenInstructions(run, (path) => files.read(path), inside, o.budget * INSTRUCTIONS_SHARE);
  const room = o.budget - (rules?.text.length ?? 0);
  // A tiny model that has its file would only copy the map into its reply.
  const mapped = withMap && !(run.policy.cued && run.brief.change && chosen.length > 0);
  const map = mapped ? await projectMap(run, paths, Math.min(MAP, room / (chosen.length > 0 ? 4 : 1.1))) : '';
  const others = chosen.filter(({ file }) => file.path !== 'AGENTS.md' || run.brief.change);

  const sections = [rules, { text: map, shown: [] }, ...showAll(run, others, room - map.length)];
  return {
    text: sections.flatMap((section) => section?.text || []).join('\n\n'),
    shown: sections.flatMap((section) => section?.shown ?? []),
  };
}

function showAll(run: Run, chosen: readonly OpeningFile[], budget: number): Section[] {
  const size = ({ file }: OpeningFile): number => Math.min(file.text.length + file.path.length + 20, LEAST_SHARE);
  let needed = 0;
  const kept = chosen.filter((entry) => {
    needed += size(entry);
    return needed <= budget;
  });
  const left = chosen.slice(kept.length).map(({ file }) => file.path);
  const note = left.length > 0 ? `No room to show: ${listed(left, 4)}` : '';
  const shown = shareOut(
    budget - note.length - 2 * (kept.length + 2),
    kept.map((entry) => {
      const from = entry.from ?? focusOf(run, entry.file);
      return (share: number) => showOne({ ...entry, from }, share);
    }),
  );
  return [{ text: note, shown: [] }, ...shown.reverse()];
}

function focusOf({ brief }: Run, file: TextFile): number | undefined {
  return lineAbout(file.text, brief.symbols, brief.keywords);
}

function showOne({ file, from, to, attachments }: OpeningFile, share: number): Section {
  const lines = linesOf(file.text);
  const notes = fitting(
    attachments.flatMap((attachment) => describe(attachment, file.path, lines, share / 4)),
    share / 2,
  );
  const budget = share - notes.reduce((sum, note) => sum + note.length + 1, 0);
  let view = showFile(file, { budget: Math.min(budget, LARGEST_WHOLE_FILE) });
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
