import { Refusal } from '../base/errors.ts';
import type { Files, TextFile } from '../workspace/files.ts';

/** The file, or undefined if it is missing or one that the model may not see. */
export async function readable(files: Files, path: string): Promise<TextFile | undefined> {
  try {
    return await files.read(path);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
