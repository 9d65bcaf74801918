import { Ollama } from 'ollama/browser';
import type { Server } from '../server.ts';

/** A client for one request. Its own `abort` does nothing before the first byte, so our signal goes with the fetch. */
export function clientFor(server: Server, signal: AbortSignal): Ollama {
  return new Ollama({
    host: server.address.url,
    fetch: async (url, init) => new Response(await server.send(String(url), init?.body?.toString(), signal)),
  });
}
