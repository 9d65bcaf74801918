import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { Ollama } from 'ollama/browser';
import type { Server } from '../server.ts';

/** As much of a `Response` as the client reads. A real one would load all of Node's `fetch`. */
function responseOf(message: IncomingMessage): Response {
  function getReader(): { read(): Promise<unknown>; releaseLock(): void } {
    const chunks = message[Symbol.asyncIterator]();
    return { read: () => chunks.next(), releaseLock() {} };
  }
  return { ok: true, json: () => json(message), body: { getReader } } as Response;
}

/** A client for one request. Its own `abort` does nothing before the first byte, so our signal goes with the fetch. */
export function clientFor(server: Server, signal: AbortSignal): Ollama {
  return new Ollama({
    host: server.address.url,
    fetch: async (url, init) => responseOf(await server.send(String(url), init?.body?.toString(), signal)),
  });
}
