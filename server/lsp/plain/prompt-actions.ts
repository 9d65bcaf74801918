import {
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  type Diagnostic,
  type Range,
} from 'vscode-languageserver';
import type { Attachment, PromptParams } from '../../../shared/methods.ts';
import { oneLine } from '../../../shared/text.ts';
import { FIX_COMMAND } from './commands.ts';
import { aiComments } from './comments.ts';
import { SOURCE } from './view.ts';

const MAX_COMMENTS = 3;
const MAX_DIAGNOSTICS = 10;

/** The file that a code action was asked for. */
export interface Target {
  path: string;
  root: string;
  text: string;
}

/** From 1, inclusive. A range that ends at the start of a line does not cover that line. */
function lines({ start, end }: Range): { startLine: number; endLine: number } {
  return { startLine: start.line + 1, endLine: Math.max(start.line + 1, end.line + (end.character > 0 ? 1 : 0)) };
}

function diagnosticsOf({ context }: CodeActionParams, path: string): Attachment[] {
  const text = ({ message }: Diagnostic): string => (typeof message === 'string' ? message : message.value);
  return context.diagnostics
    .filter(({ source }) => source !== SOURCE)
    .slice(0, MAX_DIAGNOSTICS)
    .map((diagnostic) => ({ kind: 'diagnostic', path, ...lines(diagnostic.range), message: text(diagnostic) }));
}

function action(title: string, command: string, prompt: PromptParams): CodeAction {
  return { title, command: { title, command, arguments: [prompt] } };
}

/** One action for each `ai:` comment in the selection or, with `anywhere`, for the nearest in the file. */
export function commentActions(
  params: CodeActionParams,
  { path, root, text }: Target,
  command: string,
  anywhere: boolean,
): CodeAction[] {
  const { startLine, endLine } = lines(params.range);
  return aiComments(text)
    .map((comment) => ({ ...comment, distance: Math.max(0, startLine - 1 - comment.line, comment.line + 1 - endLine) }))
    .filter(({ distance }) => anywhere || distance === 0)
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MAX_COMMENTS)
    .map(({ line, text, distance }) => {
      const span = distance === 0 ? { startLine, endLine } : { startLine: line + 1, endLine: line + 1 };
      const problems = distance === 0 ? diagnosticsOf(params, path) : [];
      const attachments: Attachment[] = [{ kind: 'selection', path, ...span }, ...problems];
      return action(`Ask Handrail: ${oneLine(text, 60)}`, command, { text, root, attachments });
    });
}

export function fixActions(params: CodeActionParams, { path, root }: Target): CodeAction[] {
  const attachments = diagnosticsOf(params, path);
  if (attachments.length === 0) return [];
  const text = `Fix: ${attachments.map(({ message = '' }) => oneLine(message, 300)).join('; ')}`;
  const fix = action('Fix with Handrail', FIX_COMMAND, { text, attachments, root, intent: 'task' });
  return [{ ...fix, kind: CodeActionKind.QuickFix }];
}
