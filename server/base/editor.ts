export interface Buffer {
  /** As the editor holds it, line endings included. */
  text: string;
  version: number;
}

/** The user's open buffers. Paths are absolute and real. */
export interface Editor {
  /** Whether a clean buffer follows its file on disk. If not, every open file is changed through `applyEdit`. */
  readonly reloads: boolean;
  openFiles(): string[];
  buffer(file: string): Buffer | undefined;
  /** Replaces the buffer's text. False when it is no longer at `version`, or the editor declined. */
  applyEdit(file: string, version: number, text: string): Promise<boolean>;
  /**
   * Resolves once the buffer was saved or closed, and rejects when `signal` aborts.
   * `onWait` is called if it is the user who has to save.
   */
  save(file: string, signal: AbortSignal, onWait: () => void): Promise<void>;
}

export const NO_EDITOR: Editor = {
  reloads: true,
  openFiles: () => [],
  buffer: () => undefined,
  applyEdit: async () => false,
  save: async () => {},
};
