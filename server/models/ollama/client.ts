import { Ollama } from 'ollama/browser';
import type { Settings } from '../../../shared/settings.ts';
import type { Address } from '../address.ts';
import { Server } from '../server.ts';

export function ollamaServer(address: Address, settings: Settings): Server {
  return new Server(address, settings, 'Start Ollama with "ollama serve", or correct the host.');
}

/** A client for one request. Its own `abort` does nothing before the first byte, so our signal goes with the fetch. */
export function clientFor(server: Server, signal: AbortSignal): Ollama {
  return new Ollama({
    host: server.address.url,
    fetch: async (url, init) => new Response(await server.send(String(url), init?.body?.toString(), signal)),
  });
}
