/** Only a `fault` keeps Handrail from working. */
export type Level = 'ok' | 'warning' | 'fault';

/** Reports a finding. The text of a warning or a fault ends with the remedy. */
export type Note = (level: Level, topic: string, text: string) => void;

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}
