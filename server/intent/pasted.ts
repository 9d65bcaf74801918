import { withoutCodeBlocks } from './words.ts';

/** A stack frame, or the head of a trace or of a runner's report. What follows it is output too. */
const OPENS_OUTPUT =
  /^\s{0,16}(?:at \S.{0,300}:\d|File "|Traceback|stack backtrace|goroutine \d|panic:|thread '|Caused by:|[\w.$]{0,200}(?:Error|Exception)(?::| \[| in )|FAIL|ERROR|not ok|\d+ failing|[✖✗×●]|@@ -|diff --git|\S{1,300}:\d+:)/;
/** Indented, or shaped like a stack frame, an error or a test runner's report. */
const OUTPUT_LINE =
  /^(?:\s{2}|\t|at |File "|Traceback|[\w.]*(?:Error|Exception)\b|E {2}|FAIL|ERROR|not ok|npm (?:ERR|error)|error(?:\[| TS|:)|(?:Expected|Received|Actual)\b|[>$#✖✗×●^=]|---|\S+:\d|\S+ [!=]==? )/;
const LIST_LINE = /^\s{0,8}(?:[-*•+]|\d{1,2}[.)]) /;
/** In output, these are a runner's numbering or a diff, and no list of the user's. */
const LOOKS_LISTED = /^\s|^[-+]/;

/** The lines that the user wrote, without pasted code and output. */
export function ownLines(text: string): string[] {
  let inOutput = false;
  let afterBlank = false;
  return withoutCodeBlocks(text.trim())
    .split(/\r?\n/)
    .filter((line, index, lines) => {
      const apart = afterBlank && /^\S/.test(line);
      afterBlank = line.trim() === '';
      if (afterBlank) return true;
      const opens = OPENS_OUTPUT.test(line);
      // Python quotes the source under each frame, and a chat window may have taken its indentation away.
      const quoted = lines[index - 1]?.trimStart().startsWith('File "') ?? false;
      const goesOn = quoted || (inOutput && !apart && LOOKS_LISTED.test(line));
      const pasted = opens || goesOn || (OUTPUT_LINE.test(line) && !LIST_LINE.test(line));
      inOutput = opens || (inOutput && pasted);
      return index === 0 || !pasted;
    });
}
