import type { Run } from '../base/run.ts';
import type { WorkingSet } from '../base/working-set.ts';
import { readAsks } from '../intent/asks.ts';

/** A closed list, since "console.log" and "user.name" have the shape of a file's name too. */
const EXTENSIONS =
  '[cm]?[jt]sx?|json[cl5]?|py|rb|go|rs|java|kts?|swift|c|h|cc|[ch]pp|cs|php|lua|dart|scala|exs?|zig|r|pl|sh|ps1|bat|sql|html?|s?css|less|vue|svelte|svg|xml|mdx?|rst|txt|[ct]sv|ya?ml|toml|ini|cfg|conf|mod|gradle|proto|tf';
const FILE_NAME = new RegExp(`(?<![\\w./-])[\\w./-]{1,200}\\.(?:${EXTENSIONS})\\b(?!\\(|\\.\\w)`, 'gi');
const PRODUCT_NAME = /^(node|react|vue|next|express|three|d3|chart)\.js$/i;
/** Before a file that an item only draws on: "add a test for calc.js". */
const SOURCE = /\b(for|from|like|using|with|see|per|of|on|about|match|than|imports?|uses?|reads?|loads?) (the )?\W?$/i;
const LOOKING = /^\W*(read|open|look|inspect|examine|review|study|find|locate|identify|understand|analy[sz]e)\b/i;
const CHECKING = /^\W*(re-?run|run|verify|confirm|check|ensure|make sure|test)\b/i;
const REMOVING = /^\W*(remove|delete|drop)\b/i;
/** What is to be added, up to where it is to go. */
const ADDITION = /^\W*(?:add|create|implement|define) (.*?)(?: (?:to|in|for|that|which|with|using|so|like)\b|$)/i;
/** A web route that is to be added. */
const ROUTE = /^\W*(?:[Aa]dd|[Cc]reate|[Ii]mplement) (?:an? )?`?(?:GET|POST|PUT|PATCH|DELETE) (\/[\w/:-]{2,100})/;
/** A rule or an option needs no change of its own. */
const NOT_BINDING = /^\W*(keep|leave|use)\b|\b(don['’]?t|do not|must not|never|unchanged|if|optional(ly)?)\b/i;

export function namedFiles(item: string): string[] {
  return (item.match(FILE_NAME) ?? []).filter((name) => !PRODUCT_NAME.test(name));
}

/** The files that `item` is to change. */
function targets(item: string): string[] {
  return namedFiles(item).filter((name) => REMOVING.test(item) || !SOURCE.test(item.slice(0, item.indexOf(name))));
}

function among(names: readonly string[], paths: Iterable<string>): boolean {
  const endings = names.map((name) => `/${name.replace(/^\.\//, '')}`.toLowerCase());
  return [...paths].some((path) => endings.some((ending) => `/${path}`.toLowerCase().endsWith(ending)));
}

/** Names in backticks, in camel or snake case, before a bracket, or after "called" or "function". */
function identifiers(item: string): string[] {
  const name =
    /(?<=`)\w{2,60}(?=`)|\b[a-z]{1,30}[A-Z_]\w{1,60}\b|\b\w{2,60}(?=\()|(?<=\b(?:called|named) )\w{2,60}|(?<=\bfunction )\w{2,60}(?=\.?$| (?:to|in|that) )/g;
  return item.replace(FILE_NAME, '-').match(name) ?? [];
}

function quotes(code: string, text: string): boolean {
  return ['"', "'", '`'].some((mark) => code.includes(mark + text + mark));
}

function onlyChecks(item: string): boolean {
  return CHECKING.test(item) || readAsks(item).fixCheck;
}

/** Whether what has happened shows that `item` is done. `written` is all the text that edits added. */
function evidenced(item: string, set: WorkingSet, written: string): boolean {
  const files = namedFiles(item);
  if (LOOKING.test(item)) return files.length > 0 ? among(files, set.files.keys()) : set.changed.size > 0;
  if (onlyChecks(item)) {
    const ran = [...set.commands.values()].some(({ command, exitCode }) => exitCode === 0 && item.includes(command));
    return ran || set.currentCheck?.verdict === 'passed';
  }
  const changed = among(files, set.changed.keys());
  const names = identifiers(item);
  if (names.length === 0) {
    const route = ROUTE.exec(item)?.[1];
    return route && targets(item).length === 0 ? quotes(written, route) : changed;
  }
  return names.some((name) => written.includes(name)) && (changed || targets(item).length === 0);
}

export function startChecklist(run: Run, items: readonly string[]): void {
  if (items.length === 0 || !run.enabled('checklist')) return;
  run.emit({ type: 'checklist', items: items.map((text) => ({ text, done: false })) });
}

export function tick(run: Run, isDone: (text: string, index: number) => boolean): void {
  const before = run.workingSet.checklist;
  const items = before.map(({ text, done }, index) => ({ text, done: done || isDone(text, index) }));
  if (items.some(({ done }, index) => done !== before[index]?.done)) run.emit({ type: 'checklist', items });
}

export function tickFromEvidence(run: Run, written: string): void {
  tick(run, (text) => evidenced(text, run.workingSet, written));
}

/** Whether an item that no evidence has ticked may be done all the same. If not, no claim about it is believed. */
export function plausible(item: string, set: WorkingSet): boolean {
  if (NOT_BINDING.test(item) || LOOKING.test(item) || onlyChecks(item) || !readAsks(item).change) return true;
  // What a command wrote has no diff in which a new name would have been seen.
  if (set.commandChanges.size === 0 && identifiers(ADDITION.exec(item)?.[1] ?? '').length > 0) return false;
  const files = targets(item);
  return files.length === 0 || among(files, set.changed.keys());
}
