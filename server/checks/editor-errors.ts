import { join } from 'node:path';
import { oneLine } from '../../shared/text.ts';
import type { EditorError } from '../base/editor.ts';
import type { Run } from '../base/run.ts';

const MAX_FILES = 30;

function keyOf({ source, message }: EditorError): string {
  return `${source} ${message}`;
}

/** The errors that the editor shows in the edited files, and did not show before. */
export class EditorErrors {
  private readonly before = new Map<string, EditorError[] | undefined>();
  private latest: { revision: number; errors: string[] | undefined } | undefined;

  constructor(private readonly run: Run) {}

  /** Called before each edit. */
  async note(path: string, exists: boolean): Promise<void> {
    const { editor, root, signal } = this.run;
    if (!editor.diagnostics || this.before.has(path) || this.before.size >= MAX_FILES) return;
    this.before.set(path, exists ? await editor.diagnostics([join(root, path)], signal) : []);
  }

  /** One line for each; undefined where the editor cannot tell. */
  async fresh(): Promise<string[] | undefined> {
    const { revision } = this.run.workingSet;
    if (this.latest?.revision !== revision) this.latest = { revision, errors: await this.ask() };
    return this.latest.errors;
  }

  private async ask(): Promise<string[] | undefined> {
    const { editor, root, signal, workingSet } = this.run;
    const paths = [...workingSet.changed]
      .filter(([path, kind]) => kind !== 'deleted' && this.before.get(path))
      .map(([path]) => path);
    const now =
      paths.length > 0
        ? await editor.diagnostics?.(
            paths.map((path) => join(root, path)),
            signal,
          )
        : undefined;
    return (
      now &&
      paths.flatMap((path) => {
        // An edit moves lines, so errors are matched by their words.
        const old = (this.before.get(path) ?? []).map(keyOf);
        const isNew = (error: EditorError): boolean => {
          const at = old.indexOf(keyOf(error));
          return at < 0 || old.splice(at, 1).length === 0;
        };
        return now
          .filter((error) => error.file === join(root, path) && isNew(error))
          .map(({ line, message }) => `${path}:${line}: ${oneLine(message)}`);
      })
    );
  }
}
