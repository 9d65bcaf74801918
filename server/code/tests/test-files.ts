import { nameOf } from '../../base/relative.ts';

const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|__tests__|__snapshots__|testdata)\//i;
const TEST_NAME =
  /^(?:tests?|spec)[._-]|[._-](?:tests?|spec)\.\w+$|\w(?:Tests?|Spec|[a-z]IT)\.\w+$|^Test[A-Z]\w*\.java$/;
const PROSE = /\.(?:md|rst|log)$/i;
/** Named like a test and none: a scratch file such as `test.txt`, or the specification of an API. */
const NAMESAKE = /^(?:test\d*|(?:.*[_-])?spec|openapi.*|swagger.*)\.(?:txt|json|ya?ml|html|css|csv|xml|ini|toml)$/i;
const TESTS_OWN = /(?:^|\/)(?:tests?|__tests__|testdata)\//i;

export function isTestFile(path: string): boolean {
  const name = nameOf(path);
  if (PROSE.test(name) || (NAMESAKE.test(name) && !TESTS_OWN.test(path))) return false;
  return TEST_FOLDER.test(path) || TEST_NAME.test(name);
}
