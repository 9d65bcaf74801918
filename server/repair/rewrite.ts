import { extname } from 'node:path';
import { fenced, paragraphs } from '../../shared/text.ts';
import type { Run } from '../base/run.ts';
import { type Definition, outline } from '../code/outline.ts';
import { focusFile } from '../dialects/focus.ts';
import type { Files } from '../workspace/files.ts';

/** A longer function holds more than its description and its tests are likely to say. */
const MOST_LINES = 40;
const LEAST_DESCRIPTION = 40;

function described({ lead, start, docstring }: Definition): boolean {
  return (docstring ? docstring.end - docstring.start : start - lead) >= LEAST_DESCRIPTION;
}

/**
 * A prompt to write the failing function anew from its description. A tiny model that sees a broken body copies it.
 * Undefined unless `failure` points to one short, documented function.
 */
export async function rewritePrompt(run: Run, files: Files, failure: string): Promise<string | undefined> {
  const file = await focusFile(run, files);
  const parts = file && (await outline(file.path, file.text));
  if (!file || !parts) return undefined;
  const functions = parts.definitions.filter(({ kind }) => kind === 'function');
  const words = new Set(failure.match(/\w+/g));
  const [suspect, other] = functions.length === 1 ? functions : functions.filter(({ name }) => words.has(name));
  if (!suspect?.body || other || !described(suspect)) return undefined;
  const { lead, body, docstring, name } = suspect;
  const shownTo = docstring?.end ?? body.start;
  if (file.text.slice(shownTo, body.end).split('\n').length > MOST_LINES) return undefined;

  const head = file.text.slice(lead, shownTo) + (file.text[shownTo] === '{' ? '{' : '');
  const code = paragraphs(parts.imports.map(({ text }) => text).join('\n'), head);
  return paragraphs(
    `Complete the function ${name}.`,
    fenced(code, extname(file.path).slice(1)),
    'Reply with the whole function, without its description.',
  );
}
