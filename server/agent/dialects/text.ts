import { fenced, paragraphs } from '../../../shared/text.ts';
import type { Run } from '../../base/run.ts';
import { filledLines } from '../../code/indentation.ts';
import { outline } from '../../code/outline.ts';
import { quotes } from '../../code/place-block.ts';
import type { Files } from '../../project/files/files.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import { writeFile } from '../tools/write-file.ts';
import { lineAction } from './action-lines.ts';
import { BlockEdits } from './block-edits.ts';
import { isShell, pathAlone } from './block-target.ts';
import { type Block, splitBlocks } from './blocks.ts';
import type { Action, Dialect, Reading, View } from './dialect.ts';
import { focusOf } from './focus.ts';
import { parseTextCalls } from './text-calls/parse.ts';
import { teachingFor } from './text-prompts.ts';

/** Prose after a finished block, past which a model is explaining rather than naming its next file. */
const CHATTER = 120;
/** A block this short is often a preview of the code that follows. */
const SNIPPET_LINES = 3;
const MARKDOWN = /\.(md|markdown)$/i;

/** A bare block of action lines or, where the request is only to run something, a shell block. */
function blockActions(block: Block, run: Run, read: (line: string) => Action | undefined): Action[] | undefined {
  const lines = block.body.split('\n').filter((line) => line.trim());
  const actions = lines.flatMap((line) => read(line) ?? []);
  if (actions.length === lines.length && /^(|text|bash|sh)$/.test(block.info)) return actions;
  if (run.brief.change || run.brief.wantsAnswer || !isShell(block)) return undefined;
  return [{ name: 'run_command', args: { command: block.body.replace(/^\$ /gm, '').trim() } }];
}

/** A reply that is nothing but new text for the file in question gets the fence that it lacks. */
async function withFence(text: string, run: Run): Promise<string> {
  const path = focusOf(run);
  if (!path || !run.brief.change) return text;
  if (MARKDOWN.test(path)) return /^# .*\n+[^`\n]/.test(text) ? fenced(text, 'markdown') : text;
  if (text.includes('```')) return text;
  const parts = await outline(path, text);
  return parts?.parses && parts.definitions.some(({ kind }) => kind !== 'value') ? fenced(text) : text;
}

async function readActions(
  text: string,
  run: Run,
  edits: BlockEdits,
  toolbox: Toolbox,
): Promise<Omit<Reading, 'message'>> {
  const { route } = run.policy;
  const read = (line: string): Action | undefined => lineAction(line, run) ?? toolbox.readLine(line);
  const actions: Action[] = [];
  let prose: string[] = [];
  let above = '';
  for (const piece of splitBlocks(route === 'task' ? await withFence(text, run) : text)) {
    if (piece.kind === 'line') {
      const action = read(piece.text);
      if (action) actions.push(action);
      else prose.push(piece.text);
      if (piece.text.trim()) above = action ? '' : piece.text;
      continue;
    }
    if (!piece.closed && route === 'task') return { actions: [], prose: '', damaged: writeFile.name };
    if (route === 'task' && !piece.info && pathAlone(piece.body.trim(), [])) {
      above = piece.body.trim();
      continue;
    }
    // Outside a task, a code block is part of the answer.
    const called = filledLines(piece.body).map((line) => toolbox.readLine(line));
    const own = called.length > 0 && called.every((call) => call !== undefined) ? called : undefined;
    const found =
      own ?? (route === 'task' ? ((await edits.actions(piece, above)) ?? blockActions(piece, run, read)) : undefined);
    if (found && pathAlone(above, [])) prose = prose.filter((line) => line !== above);
    if (found) actions.push(...found);
    else prose.push(`\`\`\`${piece.info}\n${piece.body}\`\`\``);
    above = '';
  }
  return { actions, prose: prose.join('\n').trim() };
}

function hasSaidEnough(text: string, prompt: string, run: Run): boolean {
  const end = text.lastIndexOf('\n```');
  const after = text.length - end;
  const oneFile = teachingFor(run.policy).oneFile && focusOf(run) !== undefined;
  if (end < 0 || after > CHATTER * 2 || !(oneFile || run.brief.fixCheck)) return false;
  const block = splitBlocks(text).findLast((piece) => piece.kind === 'block');
  // In Markdown, only what follows a fence tells whether it closed the block.
  if (!block?.closed || MARKDOWN.test(focusOf(run) ?? '')) return false;
  // A quote of the old code comes before the edit, and is not it.
  if (quotes(prompt, block.body)) return false;
  const isCode = block.body.split('\n').length > SNIPPET_LINES && !isShell(block);
  const before = splitBlocks(text)
    .filter((piece) => piece.kind === 'block')
    .at(-2);
  const isEdit = isCode || (before !== undefined && quotes(prompt, before.body));
  return (isEdit && after >= CHATTER) || (oneFile && isCode && text.slice(end + 1).includes('\n'));
}

/** For the smallest models: an action is a line, and code comes in an ordinary code block, never inside JSON. */
export function textDialect(
  run: Run,
  files: Files,
  toolbox: Toolbox,
  view: View = { lines: () => undefined },
): Dialect {
  const teaching = teachingFor(run.policy);
  return {
    system: teaching.system(run.policy.route),
    tools: [],
    howToEdit: 'write its path on a line, then the new code in a code block',
    cue: () => teaching.cue(run, toolbox),

    enough: (text, prompt) => run.policy.writable && run.policy.cutChatter && hasSaidEnough(text, prompt, run),

    async read({ text, thinking, calls }) {
      const written = run.policy.textCalls ? parseTextCalls(text, toolbox.signatures) : undefined;
      const message = { role: 'assistant' as const, content: text, ...(thinking && { thinking }) };
      const own = await readActions(written?.prose ?? text, run, new BlockEdits(run, files, view), toolbox);
      const others = calls.length > 0 ? calls : (written?.calls ?? []);
      const damaged = written?.damaged ?? own.damaged;
      return { ...own, actions: [...others, ...own.actions], message, damaged, fromText: others.length > calls.length };
    },

    answer: (_, results, note) => [{ role: 'user', content: paragraphs(...results, note) }],
  };
}
