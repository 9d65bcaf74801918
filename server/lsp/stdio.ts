import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Message, type ResponseMessage, StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node';
import { ErrorCodes } from 'vscode-languageserver';

const EXIT = JSON.stringify({ jsonrpc: '2.0', method: 'exit' });

class Writer extends StreamMessageWriter {
  private last: Promise<void> = Promise.resolve();

  override write(message: Message): Promise<void> {
    const written = super.write(message);
    this.last = written.catch(() => {});
    return written;
  }

  refuse(id: ResponseMessage['id'], code: number, message: string): void {
    const response: ResponseMessage = { jsonrpc: '2.0', id, error: { code, message } };
    this.write(response).catch(() => {});
  }

  /** Resolves once all that is ready to be sent has been. */
  async flush(): Promise<void> {
    await nextTurn();
    await this.last;
  }
}

/** Messages on standard input and output. */
export function stdio(): { reader: StreamMessageReader; writer: Writer } {
  // The end of input becomes a last message, so that those before it are still answered.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  process.stdin.on('end', () => input.write(`Content-Length: ${EXIT.length}\r\n\r\n${EXIT}`));
  const reader = new StreamMessageReader(input);
  const writer = new Writer(process.stdout);
  reader.onError(({ message }) => writer.refuse(null, ErrorCodes.ParseError, `Not a JSON-RPC message: ${message}`));
  return { reader, writer };
}
