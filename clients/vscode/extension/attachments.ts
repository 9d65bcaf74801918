import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import {
  DiagnosticSeverity,
  languages,
  type Range,
  RelativePattern,
  type TextEditor,
  Uri,
  window,
  workspace,
} from 'vscode';
import type { Attachment } from '../../../shared/methods.ts';
import { count } from '../../../shared/text.ts';
import { mentionedPaths } from '../mentions.ts';

const MAX_DIAGNOSTICS = 10;
const MAX_LISTED_FILES = 20_000;

/** The workspace file that the user is looking at, also while a diff or the log has the focus. */
export function currentEditor(): TextEditor | undefined {
  return [window.activeTextEditor, ...window.visibleTextEditors].find(
    (editor) => editor?.document.uri.scheme === 'file' && workspace.getWorkspaceFolder(editor.document.uri),
  );
}

function lines({ start, end }: Range): Pick<Attachment, 'startLine' | 'endLine'> {
  // A range that ends at a line's start does not hold that line.
  return { startLine: start.line + 1, endLine: end.character === 0 && end.line > start.line ? end.line : end.line + 1 };
}

/** The current file or selection, then its errors and warnings. Nothing if it is outside `root`. */
export function editorAttachments(root: string): Attachment[] {
  const editor = currentEditor();
  if (!editor || workspace.getWorkspaceFolder(editor.document.uri)?.uri.fsPath !== root) return [];
  const { document, selection } = editor;
  const path = document.uri.fsPath;
  const problems = languages
    .getDiagnostics(document.uri)
    .filter(({ severity }) => severity <= DiagnosticSeverity.Warning)
    .filter(({ range }) => selection.isEmpty || selection.intersection(range))
    .sort((a, b) => a.severity - b.severity)
    .slice(0, MAX_DIAGNOSTICS)
    .map(({ range, message }): Attachment => ({ kind: 'diagnostic', path, message, ...lines(range) }));
  return [selection.isEmpty ? { kind: 'file', path } : { kind: 'selection', path, ...lines(selection) }, ...problems];
}

export function describeAttachments([file, ...problems]: Attachment[]): string | null {
  if (!file) return null;
  const range = file.startLine ? `:${[...new Set([file.startLine, file.endLine])].join('-')}` : '';
  return `${basename(file.path)}${range}${problems.length > 0 ? `, ${count(problems.length, 'problem')}` : ''}`;
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** An `@` word that names no file, such as a decorator, stays plain text. */
export function mentionAttachments(root: string, text: string): Attachment[] {
  return mentionedPaths(text)
    .filter((path) => isFile(resolve(root, path)))
    .map((path) => ({ kind: 'file', path }));
}

/** What `@` offers: the files that the editor's own search covers. */
export async function mentionableFiles(root: string): Promise<string[]> {
  const baseUri = Uri.file(root);
  const excluded = ['files', 'search']
    .flatMap((section) => Object.entries(workspace.getConfiguration(section, baseUri).get('exclude', {})))
    .filter(([glob, on]) => on === true && !glob.includes('{'))
    .map(([glob]) => glob);
  const all = new RelativePattern(baseUri, '**');
  const files = await workspace.findFiles(all, `{${excluded.join(',')}}`, MAX_LISTED_FILES);
  return files.map((uri) => workspace.asRelativePath(uri, false));
}
