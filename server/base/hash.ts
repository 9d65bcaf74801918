import { createHash, randomBytes } from 'node:crypto';

export function hash(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 16);
}

/** Unique across processes, and sorts by time. */
export function newId(): string {
  return `${new Date().toISOString().replace(/[-:.Z]/g, '')}-${randomBytes(3).toString('hex')}`;
}
