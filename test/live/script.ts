import { messageOf, UsageError } from '../../server/base/errors.ts';

/** Runs `main(argv, signal)` as a command: one line for an error, and Ctrl-C aborts the signal. */
export async function script(main) {
  const interrupt = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => interrupt.abort(new Error('Stopped.')));
  try {
    process.exitCode = await main(process.argv.slice(2), interrupt.signal);
  } catch (error) {
    console.error(messageOf(error));
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
