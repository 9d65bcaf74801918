import { openSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReadStream } from 'node:tty';
import type { Dialogue } from './approver.ts';

const QUIET_MS = 150;
const CTRL_C = 3;

/** The terminal's keyboard, although standard input is a pipe. */
function controllingTerminal(): ReadStream | undefined {
  try {
    return new ReadStream(openSync(process.platform === 'win32' ? '\\\\.\\CONIN$' : '/dev/tty', 'r+'));
  } catch {
    return undefined;
  }
}

/**
 * Questions for one run; undefined when there is no terminal. They go to stderr, so that stdout can be piped.
 * `pastPipe` looks for the keyboard behind a piped standard input.
 */
export function runDialogue(interrupt: () => void, pastPipe: boolean): Dialogue | undefined {
  const { stdin, stderr } = process;
  const input = stderr.isTTY && (stdin.isTTY ? stdin : pastPipe && controllingTerminal());
  if (!input) return undefined;
  return {
    async quiet(signal) {
      let typing = true;
      const discard = (bytes: Buffer): void => {
        typing = true;
        if (bytes.includes(CTRL_C)) interrupt();
      };
      // Raw mode also brings out a line that has not been ended.
      input.setRawMode(true).on('data', discard).resume();
      try {
        while (typing) {
          typing = false;
          await sleep(QUIET_MS, undefined, { signal });
          // After a stall, the timer fires before what was typed has been read.
          await new Promise(setImmediate);
        }
      } finally {
        input.off('data', discard).pause().setRawMode(false);
      }
    },
    print: (text) => void stderr.write(`${text}\n`),
    async ask(choices, signal) {
      const terminal = createInterface({ input, output: stderr }).on('SIGINT', interrupt);
      const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
      try {
        return await Promise.race([closed, terminal.question(choices, { signal }).catch(() => undefined)]);
      } finally {
        terminal.close();
      }
    },
  };
}
