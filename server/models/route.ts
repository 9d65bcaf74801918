import type { Settings } from '../../shared/settings.ts';
import { addressOf, backendOf } from './address.ts';
import { Server, Unreachable } from './server.ts';

export interface Routes<T> {
  ollama(server: Server): Promise<T>;
  openai(server: Server): Promise<T>;
  embedded(): Promise<T>;
}

/**
 * Takes the route that the settings ask for. The embedded engine stands in only when nothing at all is configured
 * and nothing answers at Ollama's default address.
 */
export async function route<T>(settings: Settings, routes: Routes<T>): Promise<T> {
  const address = addressOf(settings);
  const backend = backendOf(settings, address);
  if (backend === 'embedded') return routes.embedded();
  try {
    return await routes[backend](new Server(backend, address, settings));
  } catch (error) {
    const unconfigured = !address.configured && settings.backend === 'auto' && settings.model === undefined;
    if (unconfigured && error instanceof Unreachable && error.absent) return routes.embedded();
    throw error;
  }
}
