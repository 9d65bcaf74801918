import type { Activity } from './backend.ts';

export function sizeText(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.ceil(bytes / 1e6)} MB`;
}

export function parametersText(parameters: number): string {
  return parameters >= 1e9 ? `${Number((parameters / 1e9).toFixed(1))}B` : `${Math.round(parameters / 1e6)}M`;
}

export function transferred(what: string, done: number, total: number): Activity {
  return { text: `${what}: ${sizeText(done)} of ${sizeText(total)}`, percent: Math.floor((done / total) * 100) };
}
