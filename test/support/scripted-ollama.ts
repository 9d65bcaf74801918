import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { listen, scriptedOllama } from './ollama-server.ts';

export { call, SMALL_MODEL, say } from './ollama-server.ts';

/** A scripted Ollama that ends with the test. See `scriptedOllama` for the script and options. */
export async function ollama(script = [], options = {}) {
  const server = await scriptedOllama(script, options);
  onTestFinished(server.close);
  return server;
}

/** A loopback address where nothing listens. */
export async function deadHost() {
  const { url, close } = await listen(createServer());
  await close();
  return url;
}
