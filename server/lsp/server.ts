import { setTimeout as sleep } from 'node:timers/promises';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { createConnection, ErrorCodes, ResponseError } from 'vscode-languageserver';
import { messageOf } from '../base/errors.ts';
import { Lifetime } from './lifetime.ts';
import { isMethod } from './requests.ts';
import { Session } from './session.ts';
import { stdio } from './stdio.ts';

/** How long a client that may have gone is waited for. */
const UNANSWERED_MS = 2000;

/** Serves one client on standard input and output. Gives the exit code, once every run has been cleaned up. */
export async function serve(clientProcessId?: number): Promise<number> {
  // A stray error must not take the user's run, or its clean-up, with it.
  const report = (error: unknown): void => {
    process.stderr.write(`handrail: ${error instanceof Error ? error.stack : messageOf(error)}\n`);
  };
  process.on('unhandledRejection', report).on('uncaughtException', report);

  const lifetime = new Lifetime(clientProcessId);
  const { reader, writer } = stdio();
  const connection = createConnection((logger) => createMessageConnection(reader, writer, logger), lifetime);
  let session: Session | undefined;

  connection.onInitialize((params) => {
    if (session)
      return new ResponseError(ErrorCodes.InvalidRequest, 'The server is already initialized.', { retry: false });
    session = new Session(connection, params);
    return session.description();
  });
  connection.onRequest((method, params, token) => {
    if (!isMethod(method)) throw new ResponseError(ErrorCodes.MethodNotFound, `Unknown method "${method}".`);
    if (!session) throw new ResponseError(ErrorCodes.ServerNotInitialized, 'Send "initialize" first.');
    if (lifetime.shutdownReceived) throw new ResponseError(ErrorCodes.InvalidRequest, 'The server has shut down.');
    return session.answer(method, params, token);
  });
  connection.onShutdown(() => session?.dispose());
  connection.listen();

  const code = await lifetime.ended;
  // Clean-up may be waiting for an answer from a client that has gone. Disposing rejects such requests.
  setTimeout(() => connection.dispose(), UNANSWERED_MS);
  await session?.dispose();
  await Promise.race([writer.flush(), sleep(UNANSWERED_MS)]);
  return code;
}
