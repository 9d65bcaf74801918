import { Service } from '../../service/service.ts';
import { sessionOptions } from '../run-options.ts';
import { stylers } from '../terminal/prose.ts';
import { TerminalSession } from '../terminal/session.ts';

export async function main(argv: string[]): Promise<number> {
  const options = sessionOptions(argv);
  if (!options) return 0;
  const service = new Service({ roots: [options.root], settings: options.settings });
  // Bad settings are reported before the terminal is taken over.
  service.settings();
  return new TerminalSession(service, options, await stylers()).run();
}
