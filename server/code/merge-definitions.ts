import { grammarFor } from './grammars.ts';
import { indentOf, indentUnit, reindent } from './indentation.ts';
import { mergeImports, type Splice, wordsOf } from './merge-imports.ts';
import { type Definition, flatten, type Outline, outline } from './outline.ts';

const EXAMPLE = /^(?:main$|tests?(?![a-z])|Test|run_?[tT]ests?$|example|demo)|Tests?$/;
/** A comment that speaks to the user rather than about the code. */
const CHATTER = /\.\.\.|\b(?:fixed|corrected|updated|modified|unchanged|existing)\b|^\W+(?:file: )?[\w/-]+\.\w+\s*$/i;
const DOC_COMMENT = /^(?:\/\*\*|\/\/\/|#\[|@)/;

interface Source extends Outline {
  text: string;
  /** The definitions are methods, given without their class. */
  methods?: boolean;
}

async function readBlock(path: string, block: string): Promise<Source | undefined> {
  const lines = block.split('\n');
  const margin = indentOf(lines.find((line) => line.trim()) ?? '');
  const code = `${lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line)).join('\n')}\n`;
  const opening = grammarFor(path) === 'php' && !code.includes('<?php') ? '<?php\n' : '';
  const plain = await outline(path, opening + code);
  if (plain?.parses && plain.definitions.length > 0) return { ...plain, text: opening + code };
  const text = `${opening}class Wrapper {\n${code}}\n`;
  const wrapped = await outline(path, text);
  const definitions = wrapped?.definitions[0]?.members ?? [];
  return wrapped?.parses ? { ...wrapped, definitions, text, methods: true } : undefined;
}

function indentAt(text: string, at: number): string {
  return indentOf(text.slice(text.lastIndexOf('\n', at - 1) + 1, at));
}

class Merge {
  readonly splices: Splice[] = [];
  readonly replaced: string[] = [];
  /** A definition of the block could stand for several in the file. */
  ambiguous = false;
  private readonly units: { file: string; block: string };

  constructor(
    private readonly file: Source,
    private readonly block: Source,
  ) {
    const [own, given] = [indentUnit(file.text), indentUnit(block.text)];
    this.units = { file: own ?? given ?? '  ', block: given ?? own ?? '  ' };
  }

  /** Merges `given` into `scope`, which is the top level or the members of `owner`. */
  merge(given: Definition[], scope: Definition[], owner?: Definition): void {
    const targets = given.map((definition) => this.target(definition, scope, owner));
    let anchor = targets.find(Boolean) ?? owner?.members.at(-1);
    if (!anchor) return;
    let after = !targets.some(Boolean);
    const kept = given.filter(
      (definition, i) => targets[i] || (definition.kind !== 'value' && !EXAMPLE.test(definition.name)),
    );
    for (const definition of given.toReversed()) {
      const uses = (user: Definition): boolean => wordsOf(this.slice(user)).has(definition.name);
      if (!kept.includes(definition) && (owner || kept.some(uses))) kept.push(definition);
    }
    for (const [i, definition] of given.entries()) {
      const target = targets[i];
      if (target) {
        this.replace(target, definition);
        [anchor, after] = [target, true];
      } else if (kept.includes(definition)) {
        const beside = owner || this.isMethod(definition) ? anchor : this.outermost(anchor);
        this.add(definition, beside, after && beside === anchor, Boolean(owner) && !targets.some(Boolean));
      }
    }
  }

  private slice({ start, end }: Definition, source = this.block): string {
    return source.text.slice(start, end);
  }

  private isMethod(definition: Definition): boolean {
    const pattern = /^(?:public|private|protected)\b|^[^(]*\(\s*&?(?:mut )?(?:self|cls)\b/;
    return this.block.methods || pattern.test(this.slice(definition));
  }

  private outermost(definition: Definition): Definition {
    return (
      this.file.definitions.find(({ start, end }) => start <= definition.start && definition.end <= end) ?? definition
    );
  }

  private target(given: Definition, scope: Definition[], owner?: Definition): Definition | undefined {
    const named = (among: Definition[]): Definition[] => among.filter(({ name }) => name === given.name);
    const nested = owner || given.kind === 'value' ? [] : named(flatten(scope.flatMap(({ members }) => members)));
    const direct = named(scope);
    const found = nested.length > 0 && (direct.length === 0 || this.isMethod(given)) ? nested : direct;
    if (found.length <= 1) return found[0];
    const signature = ({ start, end, body }: Definition, { text }: Source): string =>
      text.slice(start, body?.start ?? end).replace(/\s/g, '');
    const alike = found.filter((old) => signature(old, this.file) === signature(given, this.block));
    this.ambiguous ||= alike.length !== 1;
    return alike[0];
  }

  /** Text of the block's `given`, indented to stand where `place` does. */
  private fitted(text: string, given: Definition, place: Definition): string {
    const from = { base: indentAt(this.block.text, given.start), unit: this.units.block };
    return reindent(text, from, { base: indentAt(this.file.text, place.start), unit: this.units.file });
  }

  private comments({ lead, start }: Definition): string {
    const text = this.block.text.slice(lead, start);
    return DOC_COMMENT.test(text) || !CHATTER.test(text) ? text : '';
  }

  private add(given: Definition, beside: Definition, after: boolean, counts: boolean): void {
    const indent = indentAt(this.file.text, beside.start);
    const gap = `${/\n\n\n\S/.test(this.file.text) && indent === '' ? '\n' : ''}\n\n${indent}`;
    const text = this.fitted(this.comments(given) + this.slice(given), given, beside);
    const at = after ? beside.end : beside.lead;
    this.splices.push({ start: at, end: at, text: after ? gap + text : text + gap });
    if (counts) this.replaced.push(given.name);
  }

  private replace(old: Definition, given: Definition): void {
    // Such a body only stands in for the real one.
    if (given.hollow && !old.hollow) return;
    if (old.kind === 'class' && given.kind === 'class' && old.members.length > 0) {
      this.merge(given.members, old.members, old);
      return;
    }
    const oldComments = this.file.text.slice(old.lead, old.start);
    const comments = this.comments(given);
    if (comments && (!oldComments || DOC_COMMENT.test(comments))) {
      this.splices.push({ start: old.lead, end: old.start, text: this.fitted(comments, given, old) });
    }
    // Whether a name is exported is the file's business.
    const bare = given.core === given.start || this.slice(given).startsWith('export ');
    let text = this.fitted(this.block.text.slice(bare ? given.core : given.start, given.end), given, old);
    const oldCore = this.file.text.slice(old.core, old.end);
    if (this.outermost(old) !== old && !/\bfunction\b/.test(oldCore.split('(')[0] ?? '')) {
      text = text.replace(/^(async )?function\b ?/, '$1');
    }
    if (old.docstring && !given.docstring && given.body) {
      const body = this.fitted(this.block.text.slice(given.body.start, given.end), given, old);
      const head = text.slice(0, text.length - body.length);
      const docstring = this.file.text.slice(old.docstring.start, old.docstring.end);
      const newLine = `\n${indentAt(this.file.text, old.docstring.start)}`;
      text = head.trimEnd() + newLine + docstring + newLine + body;
    }
    this.splices.push({ start: bare ? old.core : old.start, end: old.end, text });
    this.replaced.push(given.name);
  }
}

/** Such as `const sum = add(2, 3)`, which must not replace a `sum` that the file happens to have. */
function isExampleCall({ kind, start, end }: Definition, { text, definitions }: Source): boolean {
  const called = kind === 'value' && /= (?:new |await )?([\w$]+)\(/.exec(text.slice(start, end))?.[1];
  return definitions.some(({ name }) => name === called);
}

function mergeExports({ exports: old }: Outline, { exports: given }: Outline, merged: readonly Splice[]): Splice[] {
  if (!old || !given || merged.some(({ start, end }) => start < old.end && end > old.start)) return [];
  const grows = given.names.length > old.names.length && old.names.every((name) => given.names.includes(name));
  return grows ? [{ ...old, text: given.text }] : [];
}

/**
 * `current` with the definitions that `block` gives anew put in their places, and what they need added. Small models
 * often answer with the corrected function alone. Undefined if the block does not parse or shares no definition.
 */
export async function mergeDefinitions(
  path: string,
  current: string,
  block: string,
): Promise<{ text: string; replaced: string[] } | undefined> {
  const [file, given] = [await outline(path, current), await readBlock(path, block)];
  if (!file || !given) return undefined;
  const merge = new Merge({ ...file, text: current }, given);
  // An assignment to `module.exports` may drop names, so it has a rule of its own.
  const definitions = given.definitions.flatMap((one) => (one.name === 'module.exports' ? one.members : [one]));
  merge.merge(
    definitions.filter((one) => !isExampleCall(one, given)),
    file.definitions,
  );
  if (merge.ambiguous || merge.replaced.length === 0) return undefined;

  const code = merge.splices.map(({ text }) => text).join('\n');
  const imports = mergeImports(file, given.imports, code);
  const splices = [...imports, ...merge.splices, ...mergeExports(file, given, merge.splices)];
  let text = '';
  let copied = 0;
  for (const { start, end, text: piece } of splices.sort((a, b) => a.start - b.start || a.end - b.end)) {
    // The block gave one definition twice, perhaps as "before" and "after".
    if (start < copied) return undefined;
    text += current.slice(copied, start) + piece;
    copied = end;
  }
  text += current.slice(copied);
  // The grammar lets `export default const` pass.
  const intact = (!file.parses || (await outline(path, text))?.parses) && !/^export default (?:const|let) /m.test(text);
  return intact ? { text, replaced: merge.replaced } : undefined;
}
