import { posix } from 'node:path';
import { stemOf } from '../base/relative.ts';
import { isSource } from './grammars.ts';
import { isTestFile } from './tests/test-files.ts';

const QUOTED_IMPORT =
  /(?:\b(?:from|import|require)[ (]{0,2}['"](?=\.)|(?:require_relative|#include) ['"])([^'"\n]{1,200})['"]/g;
const DOTTED_IMPORT =
  /^[ \t]{0,16}(?:from ([\w.]{1,200}) import \(?([\w, ]{0,200})|import (?:static )?([\w.]{1,200}))/gm;

const withoutExtension = (path: string): string => path.replace(/\.\w+$/, '');

/** The local source files that `test` imports or is named after (Go and Java tests need no import), likeliest first. */
export function testedFiles(test: { path: string; text: string }, paths: readonly string[]): string[] {
  const folder = posix.dirname(test.path);
  const sources = paths.filter((path) => isSource(path) && !isTestFile(path));
  const modules = sources.map((path) => ({
    path,
    id: `/${withoutExtension(path).replace(/\/(?:index|__init__)$/, '')}`,
  }));
  const endingIn = (tail: string): string[] => {
    const found = modules.filter(({ id }) => id.endsWith(`/${tail}`)).map(({ path }) => path);
    const beside = found.filter((path) => posix.dirname(path) === folder);
    // Two are a header and its source. More are unrelated namesakes.
    return beside.length > 0 ? beside : found.length <= 2 ? found : [];
  };

  const quoted = [...test.text.matchAll(QUOTED_IMPORT)].slice(0, 20).flatMap(([, target = '']) => {
    const wanted = posix.join('/', folder, target).replace(/\/(?:index(?:\.\w+)?)?$/, '');
    const ids = [wanted, withoutExtension(wanted), `${wanted}/index`];
    const found = modules.filter(({ id }) => ids.includes(id)).map(({ path }) => path);
    return found.length > 0 || target.startsWith('.') ? found : endingIn(withoutExtension(target));
  });
  const dotted = /\.(?:py|java|kt|scala)$/.test(test.path) ? [...test.text.matchAll(DOTTED_IMPORT)].slice(0, 20) : [];
  const named = dotted.flatMap(([, from, members = '', whole]) => {
    const module = (from ?? whole ?? '').split('.').filter(Boolean);
    const submodules = members.split(',').flatMap((member) => endingIn([...module, member.trim()].join('/')));
    return submodules.length > 0 ? submodules : endingIn(module.join('/'));
  });
  const namesake = endingIn(stemOf(test.path).replace(/^test_|_(?:test|spec)$|(?:Tests?|Spec)$/, ''));
  const crate = test.path.endsWith('.rs') ? sources.filter((path) => path === posix.join(folder, '../src/lib.rs')) : [];
  const imported = [...quoted, ...named];
  // The file that a test both imports and is named after is the likeliest subject.
  return [
    ...new Set([...namesake.filter((path) => imported.length === 0 || imported.includes(path)), ...imported, ...crate]),
  ];
}
