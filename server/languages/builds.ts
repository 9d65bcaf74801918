// What the sandbox and the lab must know of a language's build tools.

/** The folders outside the workspace that its tools insist on writing to. */
export interface Caching {
  /** A variable, and the folder under the home folder that is used without it. Only `part` of that is a cache. */
  home?: { variable: string; usual: string; part?: string };
  /** Variables that name other caches. */
  variables?: string[];
  /** Other caches, under the home folder. */
  usual?: string[];
  /** Values of variables that a tool has stored for itself. */
  stored?(): Record<string, string>;
  /** Folders that a build of `root` needs, even if they do not exist yet. */
  needed?(root: string): string[];
  /** Folders with builds of the project itself, which a trial must not leave for a real run to find. */
  products?(root: string, env: NodeJS.ProcessEnv): (string | undefined)[];
  /** Variables that keep a build in `copy` from being taken for one of the real files. */
  apart?(copy: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
}

/** For a project with one of `files`: a use of `program` that writes where its builds would. */
export interface Rehearsal {
  files: string[];
  program: string;
  use: string;
}

/** Patterns for the first words of a command, by what it does. */
export type Programs = Partial<Record<'test' | 'build' | 'types' | 'lint', string>>;
