import { join, posix } from 'node:path';
import { quote } from '../base/shell.ts';
import { makeRecipe, readMakefile } from '../code/manifests.ts';
import { LANGUAGES, programsThat } from './languages.ts';
import { Folder } from './toolchains/folder.ts';
import { named, STATIC_NAMES, type ToolKind, type Tools } from './tools.ts';

/** A tool of the project's that judges its code without running the tests. */
export interface Static {
  kind: ToolKind;
  command: string;
  /** Where it runs, as a workspace path. */
  cwd: string;
}

const PROGRAMS = (['types', 'lint'] as const).map((kind) => [kind, programsThat(kind)] as const);

/** What kind of tool a command is, by its program or by the script or target that it runs. */
export function staticKindOf(words: readonly string[]): ToolKind | undefined {
  const name = /^(?:npm run|make) (\S+)$/.exec(words.join(' '))?.[1] ?? '';
  const kinds = Object.keys(STATIC_NAMES) as ToolKind[];
  return (
    kinds.find((kind) => STATIC_NAMES[kind].includes(name)) ??
    PROGRAMS.find(([, program]) => program.test(words.join(' ')))?.[0]
  );
}

function make(folder: Folder): Tools {
  const makefile = readMakefile(join(folder.root, folder.path));
  // Making the tests builds what they need, and a `build` target often does far more.
  return {
    ...named(
      (name) => makeRecipe(makefile, name) !== undefined,
      (name) => `make ${name}`,
    ),
    build: undefined,
  };
}

/** For each of `paths`, the nearest tool of each kind. A make target comes before what a toolchain implies. */
export function staticsFor(root: string, paths: readonly string[]): Static[] {
  const top = Folder.top(root);
  const found = new Map<string, Static>();
  for (const path of new Map(paths.map((one) => [posix.dirname(one) + posix.extname(one), one])).values()) {
    const finder = LANGUAGES.find(({ statics }) => statics?.files.test(path))?.statics;
    const nearest = new Map<string, Static>();
    for (const folder of top.at(posix.dirname(path)).upward) {
      const own = finder && folder.has(...finder.manifests) ? finder.find(folder) : {};
      for (const [kind, command] of [...Object.entries(make(folder)), ...Object.entries(own)])
        if (command && !nearest.has(kind)) nearest.set(kind, { kind: kind as ToolKind, command, cwd: folder.path });
    }
    for (const one of nearest.values()) found.set(`${one.cwd}\0${one.command}`, one);
  }
  return [...found.values()];
}

/** The project's formatter for `path`, as a command from standard input to standard output. */
export function formatterFor(root: string, path: string): { command: string; cwd: string } | undefined {
  const formatter = LANGUAGES.find(({ formatter }) => formatter?.files.test(path))?.formatter;
  for (const folder of Folder.top(root).at(posix.dirname(path)).upward) {
    const command = formatter?.command(folder, quote(folder.to(path)));
    if (command) return { command, cwd: folder.path };
  }
  return undefined;
}
