/** Lines, trimmed, that say nothing about why a check failed. */
export const NOISE = [
  // Rules, carets, progress, passes
  /^[-=_~^⎯|.\s]*$|^⎯|^[.FEsx]+$|\[ *\d+%\]$|^(?:[✓✔√▶﹣ℹ]|PASS\b|ok\s|=== RUN|--- PASS)|\.\.\. (?:ok|FAILED|FAIL|ERROR|ignored)$/,
  // Numbered source around a failure
  /^>? ?\d+ ?\|/,
  // npm, yarn, pnpm and make
  /^npm (?:notice|(?:error|ERR!)(?:$| (?:A complete log|Lifecycle|code|path|workspace|location|command)))|^(?:yarn run v|info Visit|error Command failed|ELIFECYCLE)|^make(?:\[\d+\])?: (?:\*\*\* \[|Entering|Leaving)/,
  // Node
  /^(?:Node\.js v|Require stack:|generatedMessage:|requireStack:|diff: '|code: '[A-Z_]+',?$|test at |throw (?:err|new AssertionError\(obj\));|(?:internalBinding\(.*)?triggerUncaughtException)/,
  // jest, vitest, mocha
  /^(?:RUN +v|Test Files |Test Suites:|Tests:? {2}|Snapshots:|Time:|Start at |Duration |Ran all test|[×✕] |❯ .*\(\d+ tests?|\d+ (?:passing|failing|pending))/,
  // pytest, unittest
  /^(?:=+ .* =+$|!+ .* !+$|platform \w+ --|rootdir:|configfile:|cachedir:|plugins:|testpaths:|collect(?:ed|ing) |Traceback|Ran \d+ tests?|FAILED \(|Hint: make sure|\d+ (?:failed|errors?)\b.* in \d)/,
  // cargo, go, Maven
  /^(?:Compiling|Finished|Running|Doc-tests|Downloaded|Downloading|Updating|Locking) |^running \d+ tests?$|^(?:failures:|stack backtrace:|FAIL$|FAIL\t|\? +\t|exit status \d|test result:|error: (?:test failed|could not compile)|note: (?:run with|Some details)|For more information|---- .* stdout ----)|^\[(?:INFO|WARNING)\]|^\[ERROR\](?:$| (?:->|\[Help|To see|Re-run|For more|See |Please refer|Tests run:))/,
];

/** A stack frame, with its file and line. */
export const FRAME = [
  /^(?:at|❯) (?:.*\()?(?:async )?(.+?):(\d+)(?::\d+)?\)?(?: \{)?$/,
  /^File "(.+)", line (\d+)/,
  /^((?:file:\/\/)?(?:[A-Z]:)?[^\s:]+\.\w{1,4}):(\d+)(?::$|: in \S+$|: \w*(?:Error|Exception|Failed)$|$)/,
];
/** A message that starts with, or ends in, the place it is about. */
export const LOCATED = /^(?:thread .* panicked at |--> )?([^\s:(]+\.\w{1,4})[:(](\d+)/;
/** A frame with no file, or one inside the runtime. */
export const FOREIGN_FRAME = /^\s+at \S|^\s+\d+: +(?:.*::|_)|^node:[\w/]+:\d+$/;

/** node:test's spec reporter, cargo and pytest each say it all twice. */
export function withoutRepetition(lines: string[]): string[] {
  const spec = lines.indexOf('✖ failing tests:');
  // A file that crashed has its error only in the first telling.
  if (spec >= 0)
    return lines.slice(spec).some((line) => line.trim() === "'test failed'")
      ? lines.slice(0, spec)
      : lines.slice(spec + 1);
  const names = lines.lastIndexOf('failures:');
  if (names > lines.indexOf('failures:')) return lines.slice(0, names);
  if (!lines.some((line) => /^=+ (?:FAILURES|ERRORS) =+$/.test(line))) return lines;
  let printed = false;
  return lines.flatMap((line) => {
    if (/^(?:_+ .* _+|=+ .* =+|-+ Captured .*)$/.test(line)) printed = line.startsWith('-');
    if (/^_+ .*[^_ ] _+$/.test(line)) return [`✖ ${line.replace(/^_+ | _+$/g, '')}`];
    if (line.startsWith('E ')) return [line.slice(1).trim()];
    return (printed && !line.startsWith('-')) || FRAME.some((pattern) => pattern.test(line)) ? [line] : [];
  });
}

/** One wording for every runner, without timings and codes. */
export function tidy(line: string): string {
  return line
    .replace(/ \((?:[\d.]+ ?m?s)\)$/, '')
    .replace(/^(thread '.*') \(\d+\)/, '$1')
    .replace(/^(?:FAIL|ERROR): (\w+) \([\w.]+\)/, '✖ $1')
    .replace(/^(?:✖|●|FAIL {1,2}|--- FAIL:) ?/, 'FAIL ')
    .replace(/ \[(?:ERR_\w+|Error)\]:/, ':')
    .replace(/ Expected values to be strictly (?:deep-)?equal:$| \/\/ Object\.is equality$/, '');
}
