import { text as readAll } from 'node:stream/consumers';
import { EXIT_CODES } from '../../../shared/events.ts';
import { UsageError } from '../../base/errors.ts';
import { Service } from '../../service/service.ts';
import { terminalApprover } from '../approver.ts';
import { runOptions } from '../run-options.ts';
import { TracePrinter } from '../trace.ts';

export async function main(argv: string[]): Promise<number> {
  const options = runOptions(argv);
  if (!options) return 0;
  const { root, settings, text, intent, conversationId, json } = options;
  const service = new Service({ roots: [root], settings });
  // Bad settings are reported before standard input is waited for.
  service.settings();

  const request = text === '-' ? await readAll(process.stdin) : text;
  if (!request.trim()) throw new UsageError('Say what to do, as in: handrail run "Fix the failing test".');

  let stopping = false;
  const stop = (): void => {
    if (stopping) process.exit(EXIT_CODES.cancelled);
    stopping = service.cancel();
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
  process.stdout.once('error', stop);

  const printer = json ? undefined : new TracePrinter();
  try {
    const { status } = await service.prompt(
      { text: request.trim(), intent, conversationId },
      {
        onEvent: (event) => (printer ? printer.show(event) : process.stdout.write(`${JSON.stringify(event)}\n`)),
        ask: terminalApprover(stop),
      },
    );
    return EXIT_CODES[status];
  } finally {
    await service.dispose();
  }
}
