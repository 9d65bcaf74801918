import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { foldersAbove } from '../base/relative.ts';

/** What a manifest asks for. `range` is in npm's notation, and absent where it names a path or an address. */
export interface Dependency {
  name: string;
  range?: string;
  optional?: boolean;
}

export interface Place {
  root: string;
  /** The manifest's folder, as a workspace path. */
  folder: string;
  /** What a program that only reads prints. Undefined if it may not run. */
  outputOf(argv: string[]): Promise<string | undefined>;
}

/** One package manager's manifests. */
export interface Ecosystem {
  manifest: RegExp;
  dependencies(text: string): Dependency[];
  /** `null` if it is not installed. Undefined if that cannot be told. */
  installed(name: string, place: Place): Promise<string | null | undefined>;
  /** Source lines that take something from the package. */
  use(name: string): string;
  install(name: string, version: string | undefined, place: Place): string;
}

const upward = ({ folder }: Place): string[] => [...foldersAbove(`${folder}/`).reverse(), '.'];

/** The nearest file of that name, at or above the manifest. */
export const near = (place: Place, name: string): string | undefined =>
  upward(place)
    .map((folder) => posix.join(folder, name))
    .find((path) => existsSync(join(place.root, path)));
