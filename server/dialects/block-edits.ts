import type { Run } from '../base/run.ts';
import { mergeDefinitions } from '../code/merge-definitions.ts';
import { definedNames, outline } from '../code/outline.ts';
import { isTestFile } from '../code/tests/test-files.ts';
import { readable } from '../context/readable.ts';
import type { Files } from '../workspace/files.ts';
import type { TextFile } from '../workspace/text-file.ts';
import { namedTarget, suits, type Target } from './block-target.ts';
import type { Block } from './blocks.ts';
import type { Action } from './dialect.ts';
import { focusOf } from './focus.ts';
import { withRenamedImport } from './renamed-import.ts';
import { keepSpacing } from './spacing.ts';

const REPLACEMENT = /^<{5,9} ?SEARCH *\n([\s\S]*?)^={5,9} *\n([\s\S]*?)^>{5,9} ?REPLACE *$/gm;
const LONG_FILE = 2000;

export const REPLACEMENT_FORM = '<<<<<<< SEARCH\nold lines\n=======\nnew lines\n>>>>>>> REPLACE';

/** A block of new definitions alone has no place in the file, so it is given the last one there as a neighbour. */
async function afterLastDefinition(path: string, text: string, block: string): Promise<string> {
  const last = (await outline(path, text))?.definitions.findLast(({ kind }) => kind !== 'value');
  return last ? `${text.slice(last.start, last.end)}\n\n${block}` : block;
}

/** Turns the code blocks of one reply into edits. A block that only illustrates is no edit. */
export class BlockEdits {
  /** Each file as the reply's earlier blocks left it. */
  private readonly drafts = new Map<string, Action>();

  constructor(
    private readonly run: Run,
    private readonly files: Files,
  ) {}

  /** The new actions for `block`, which may be none if it adds to an earlier one; undefined if it is no edit. */
  async actions(block: Block, above: string): Promise<Action[] | undefined> {
    const known = [...this.run.workingSet.files.keys()];
    const named = namedTarget(block, above, known);
    if (/^<{5,9} ?SEARCH/m.test(block.body)) return this.replacements(block, named?.path ?? known.at(-1));
    if (!named?.titled && this.run.brief.wantsAnswer) return undefined;
    const target = named?.titled
      ? named
      : ((await this.inferred(block, known, named)) ?? named ?? this.requested(block));
    if (!target?.body.trim() || !suits(block, target.path)) return undefined;

    const { path } = target;
    const file = await readable(this.files, path);
    const draft = this.drafts.get(path);
    const current = file && { ...file, text: String(draft?.args.content ?? file.text) };
    if (!current && !target.titled && (draft || this.run.brief.fixCheck)) return undefined;
    const body = current && !this.run.brief.expects.spacing ? keepSpacing(current.text, target.body) : target.body;
    const merged = current ? await this.merged(current, { ...target, body }) : body;
    if (merged === undefined)
      return target.titled ? [this.fragment(path, (current?.text.length ?? 0) > LONG_FILE)] : undefined;
    const content = file ? await withRenamedImport(path, file.text, merged, this.run.brief) : merged;
    // Code quoted as it was, before or after its fix, takes nothing back.
    if (draft && content !== file?.text) draft.args.content = content;
    if (draft) return [];
    const action = { name: 'write_file', args: { path, content } };
    this.drafts.set(path, action);
    return [action];
  }

  private replacements(block: Block, path: string | undefined): Action[] {
    const pairs = block.body.length < 100_000 ? [...block.body.matchAll(REPLACEMENT)] : [];
    const opened = block.body.match(/^<{5,9} ?SEARCH/gm)?.length;
    if (!path || pairs.length !== opened) return [this.fragment(path ?? 'the file', true)];
    return pairs.map(([, old, replacement]) => ({ name: 'edit_file', args: { path, old, new: replacement } }));
  }

  private fragment(path: string, long: boolean): Action {
    const remedy = long ? `whole functions, or a block like:\n${REPLACEMENT_FORM}` : 'the whole file.';
    return {
      name: 'write_file',
      args: { path },
      refusal: `Nothing changed: that is only part of ${path}. Write ${remedy}`,
    };
  }

  /** The one file that the model has seen whose definitions the block redefines. */
  private async inferred(block: Block, known: string[], named: Target | undefined): Promise<Target | undefined> {
    if (named && !known.includes(named.path) && !this.run.brief.fixCheck) return undefined;
    const owners: string[] = [];
    for (const path of known.filter((candidate) => suits(block, candidate))) {
      const [file, names] = [await readable(this.files, path), await definedNames(path, block.body)];
      if (file && (await definedNames(path, file.text)).some((name) => names.includes(name))) owners.push(path);
    }
    const sources = owners.filter((path) => !isTestFile(path));
    const path =
      owners.find((owner) => owner === named?.path && !isTestFile(owner)) ?? (sources.length === 1 && sources[0]);
    return path ? { path, titled: false, body: block.body } : undefined;
  }

  /** The file that the model was asked for. */
  private requested(block: Block): Target | undefined {
    const path = focusOf(this.run);
    return path && !this.drafts.has(path) ? { path, titled: false, body: block.body } : undefined;
  }

  /** The file's text with the block in it; undefined if the block is a fragment that has no clear place. */
  private async merged({ path, text }: TextFile, { body, titled }: Target): Promise<string | undefined> {
    const [before, after] = [await definedNames(path, text), await definedNames(path, body)];
    const lost = before.filter((name) => !after.includes(name));
    const { brief } = this.run;
    const [oldLines, newLines] = [text.trim().split('\n'), body.trim().split('\n')];
    const kept = oldLines.filter((line) => newLines.includes(line)).length;
    if (before.length === 0) {
      const whole = newLines.length * 2 >= oldLines.length && (titled || kept * 2 >= oldLines.length);
      return whole || !text.trim() ? body : undefined;
    }
    if (lost.length > 0 && after.length > 0 && brief.removes && lost.every(brief.mentions)) {
      return body;
    }
    // Merging would keep a first line that the request has the model replace, such as a renamed import.
    const sameStart = oldLines[0] === newLines[0] || (brief.removes && newLines.length >= oldLines.length);
    if (lost.length === 0 && sameStart && oldLines.at(-1) === newLines.at(-1)) return body;
    const adds = lost.length === before.length && after.some(brief.mentions);
    const merged = await mergeDefinitions(path, text, adds ? await afterLastDefinition(path, text, body) : body);
    if (merged && (merged.text !== text || lost.length > 0 || !titled)) return merged.text;
    // It does not parse, or it changes only what lies between the definitions. The write's guards judge it.
    return lost.length === 0 || (titled && after.length === 0 && kept * 2 >= oldLines.length) ? body : undefined;
  }
}
