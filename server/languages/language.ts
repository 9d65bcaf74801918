import type { Grammar } from '../code/grammars.ts';
import type { Caching, Programs, Rehearsal } from './builds.ts';
import type { Tracer } from './coverage/tracer.ts';
import type { WriteExample } from './examples.ts';
import type { Ecosystem } from './packages.ts';
import type { Runner } from './runners/runner.ts';
import type { Folder } from './toolchains/folder.ts';
import type { Toolchain } from './toolchains/toolchain.ts';
import type { Tools } from './tools.ts';

/** Statements that break a function on purpose. Each is conditional, so that no compiler sees dead code after it. */
export interface Probes {
  /**
   * Fails with `head` and `tail` joined, which is thus in the output only if the statement ran. When not `live`, it
   * is the same text to a linter, and does nothing.
   */
  fail(head: string, tail: string, live: boolean): string;
  /** Ways to return at once with a wrong value, for a function that declares these results. */
  wrong?(results: readonly string[]): string[];
  /** A statement may stand at the top of a file, and runs when the file is loaded. */
  scripted?: true;
}

export interface ServerCommand {
  program: string;
  args: string[];
  /** Its `initializationOptions`. */
  options?: object;
  /** It answers before it knows the project, and says with `experimental/serverStatus` when it does. */
  announcesReadiness?: true;
}

/** Files that one language server reads together. */
export interface Served {
  /** The protocol's name for the language, by extension. */
  ids: Readonly<Record<string, string>>;
  /** The first that is installed and starts is used. */
  servers: readonly ServerCommand[];
}

export interface Runtime {
  /** The first that is installed counts. */
  programs: string[];
  /** Files that make it relevant. */
  files: RegExp;
  /** Prints its version, if `--version` does not. */
  flag?: string;
  /** Stated for a folder that suggests none. */
  usual?: true;
}

/** All that Handrail knows about working in one language. */
export interface Language {
  name: string;
  grammars: Grammar[];
  runtime?: Runtime;
  programs?: Programs;
  caches?: Caching;
  rehearsal?: Rehearsal;
  /** Patterns for the folders under which its libraries are installed. */
  libraries?: string[];
  /** How a project's check is found. */
  toolchains: Toolchain[];
  /** How a check's output is read, and how it is held to some tests. */
  runners: Runner[];
  /** The type check, linter and build of a folder with one of `manifests`, which judge a change to `files`. */
  statics?: { files: RegExp; manifests: string[]; find(folder: Folder): Tools };
  /** A command from standard input to standard output, if `folder` sets one up. `name` is the file's path from there. */
  formatter?: { files: RegExp; command(folder: Folder, name: string): string | undefined };
  probes?: Probes;
  coverage?: Tracer;
  /** Writes a test for a call in a bug report. */
  example?: WriteExample;
  served?: Served;
  packages?: Ecosystem;
}
