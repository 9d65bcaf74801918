import type { FromPage } from '../messages.ts';

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

const host = acquireVsCodeApi();

export function send(message: FromPage): void {
  host.postMessage(message);
}
