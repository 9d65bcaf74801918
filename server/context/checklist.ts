import { basename } from 'node:path';
import type { Run } from '../base/run.ts';
import type { WorkingSet } from '../base/working-set.ts';
import { readAsks } from '../intent/asks.ts';

const FILE_NAME = /(?<![\w./-])[\w./-]{1,200}\.[a-z][a-z0-9]{0,5}\b/gi;
const PRODUCT_NAME = /^(node|react|vue|next|express|three|d3|chart)\.js$|^[ei]\.[ge]$/i;
const LOOKING = /^\W*(read|open|look|inspect|examine|review|study|find|locate|identify|understand|analy[sz]e)\b/i;
const CHECKING = /^\W*(re-?run|run|verify|confirm|check|ensure|make sure|test)\b/i;

export function namedFiles(item: string): string[] {
  return (item.match(FILE_NAME) ?? []).filter((name) => !PRODUCT_NAME.test(name));
}

function among(names: readonly string[], paths: Iterable<string>): boolean {
  return [...paths].some((path) => names.some((name) => path === name.replace(/^\.\//, '') || basename(path) === name));
}

/** Names in backticks, in camel or snake case, or before a bracket. */
function identifiers(item: string): string[] {
  return item.match(/(?<=`)\w{2,60}(?=`)|\b[a-z]{1,30}[A-Z_]\w{1,60}\b|\b\w{2,60}(?=\()/g) ?? [];
}

/** Whether what has happened shows that `item` is done. `written` is all the text that edits added. */
function evidenced(item: string, set: WorkingSet, written: string): boolean {
  const files = namedFiles(item);
  if (LOOKING.test(item)) return files.length > 0 ? among(files, set.files.keys()) : set.changed.size > 0;
  if (CHECKING.test(item) || (files.length === 0 && readAsks(item).fixCheck)) {
    const ran = [...set.commands.values()].some(({ command, exitCode }) => exitCode === 0 && item.includes(command));
    return set.currentCheck ? set.currentCheck.verdict === 'passed' : ran;
  }
  const names = identifiers(item).filter((name) => !files.some((file) => file.includes(name)));
  const named = names.length > 0 && names.some((name) => written.includes(name));
  return files.length > 0 ? among(files, set.changed.keys()) && (named || names.length === 0) : named;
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

/** Whether the files that `item` names, if any, were touched. Without that, no claim about it is believed. */
export function plausible(item: string, set: WorkingSet): boolean {
  const files = namedFiles(item);
  const forbids = /^\W*(don['’]?t|do not|never|keep|leave|use)\b/i.test(item);
  if (files.length === 0 || forbids || CHECKING.test(item) || LOOKING.test(item)) return true;
  return among(files, set.changed.keys());
}
