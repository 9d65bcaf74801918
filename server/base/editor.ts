export interface Buffer {
  /** As the editor holds it, line endings included. */
  text: string;
  version: number;
}

/** An error that the editor shows in a file. */
export interface EditorError {
  file: string;
  /** From 1. */
  line: number;
  message: string;
  /** The tool that reported it, such as `ts`. */
  source?: string;
}

/** The user's open buffers. Paths are absolute and real. */
export interface Editor {
  /** Whether a clean buffer follows its file on disk. If not, every open file is changed through `applyEdit`. */
  readonly reloads: boolean;
  openFiles(): string[];
  buffer(file: string): Buffer | undefined;
  /** For an editor that has to be asked: brings `buffer(file)` up to date. */
  refresh?(file: string): Promise<void>;
  /**
   * Replaces the buffer's text. False when it is no longer at `version`, or the editor declined.
   * When `signal` aborts, the editor has a moment more to answer, and then the result is false.
   */
  applyEdit(file: string, version: number, text: string, signal?: AbortSignal): Promise<boolean>;
  /**
   * Resolves once the buffer was saved or closed, and rejects when `signal` aborts.
   * `onWait` is called if it is the user who has to save.
   */
  save(file: string, signal: AbortSignal, onWait: () => void): Promise<void>;
  /** Whether the user saved `file` at or after `time`, a value of `Date.now()`. */
  savedSince?(file: string, time: number): boolean;
  /**
   * The errors in `files`, once the editor's language servers have caught up with their text, which takes seconds.
   * Absent where the client cannot give them, and undefined when it did not answer. An empty list proves nothing:
   * no language server may cover the file. Rejects when `signal` aborts.
   */
  diagnostics?(files: string[], signal: AbortSignal): Promise<EditorError[] | undefined>;
}

export const NO_EDITOR: Editor = {
  reloads: true,
  openFiles: () => [],
  buffer: () => undefined,
  applyEdit: async () => false,
  save: async () => {},
};
