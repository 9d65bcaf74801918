import { posix } from 'node:path';
import { Modules, subjectOf } from './modules.ts';
import { conventionsOf } from './tests/conventions.ts';
import { isTestFile } from './tests/test-files.ts';

/** The local source files that `test` imports or is named after (Go and Java tests need no import), likeliest first. */
export async function testedFiles(test: { path: string; text: string }, paths: readonly string[]): Promise<string[]> {
  const folder = posix.dirname(test.path);
  const sources = paths.filter((path) => !isTestFile(path));
  const modules = new Modules(sources);
  const imported = await modules.importedBy(test.path, test.text);
  const namesake = modules.endingIn(subjectOf(test.path), folder);
  const { library } = conventionsOf(test.path);
  const implied = sources.filter((path) => library && path === posix.join(folder, library));
  // The file that a test both imports and is named after is the likeliest subject.
  return [
    ...new Set([
      ...namesake.filter((path) => imported.length === 0 || imported.includes(path)),
      ...imported,
      ...implied,
    ]),
  ];
}
