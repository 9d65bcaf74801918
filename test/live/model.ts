import { connect } from '../../server/models/connect.ts';
import { Settings } from '../../shared/settings.ts';

/** Lets the engine's process run from the TypeScript source. */
export function runEngineFromSource() {
  process.env.NODE_OPTIONS = `--import ${new URL('../../node_modules/tsx/dist/loader.mjs', import.meta.url)}`;
}

/** Connects to a real model, which keeps nothing from an earlier measurement. Gives a function that asks it. */
export async function liveModel({ disable = [], ...given }, signal) {
  runEngineFromSource();
  const settings = Settings.parse({ contextTokens: 4096, ...given, disable: [...disable, 'saved-prefix'] });
  const model = await connect({ settings, signal });
  return (request) => model.chat({ tools: [], maxTokens: 300, temperature: 0, think: false, signal, ...request });
}
