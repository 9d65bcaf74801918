const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|__tests__|__snapshots__|testdata)\//i;
const TEST_NAME =
  /^(?:tests?|spec)[._-]|[._-](?:tests?|spec)\.\w+$|\w(?:Tests?|Spec|[a-z]IT)\.\w+$|^Test[A-Z]\w*\.java$/;
const PROSE = /\.(?:md|rst|log)$/i;

export function isTestFile(path: string): boolean {
  return !PROSE.test(path) && (TEST_FOLDER.test(path) || TEST_NAME.test(path.slice(path.lastIndexOf('/') + 1)));
}
