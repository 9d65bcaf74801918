import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readFileSync, readSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Event } from '../../../shared/events.ts';
import { Failure, messageOf, UsageError } from '../errors.ts';
import { storeFolder } from '../folders.ts';

const LOG_VERSION = 1;

export function logFolder(root: string): string {
  return join(storeFolder(root), 'conversations');
}

export function logFile(root: string, conversationId: string): string {
  return join(logFolder(root), `${conversationId}.jsonl`);
}

/** Appends one line in one write, so that a kill or a second writer can tear at most that line. */
export class LogWriter {
  private descriptor: number | undefined;

  constructor(
    private readonly root: string,
    private readonly file: string,
  ) {}

  append(event: Event): void {
    try {
      this.descriptor ??= this.open();
      appendFileSync(this.descriptor, `${JSON.stringify(event)}\n`);
    } catch (error) {
      throw new Failure(`The record cannot be written (${messageOf(error)}). Make room, or set XDG_DATA_HOME.`);
    }
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private open(): number {
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    const descriptor = openSync(this.file, 'a+', 0o600);
    const { size } = fstatSync(descriptor);
    const last = Buffer.alloc(1);
    if (size > 0) readSync(descriptor, last, 0, 1, size - 1);
    const header = `${JSON.stringify({ type: 'log', version: LOG_VERSION, root: this.root })}\n`;
    if (last.toString() !== '\n') appendFileSync(descriptor, size === 0 ? header : '\n');
    return descriptor;
  }
}

function parseLine(line: string): Event | { type: 'log'; version: number; root?: string } | undefined {
  try {
    return JSON.parse(line) ?? undefined;
  } catch {
    // A line torn by a kill or a full disk; the others stand.
    return undefined;
  }
}

/** The workspace that a log's first line names. */
export function rootOfLog(file: string): string | undefined {
  try {
    const header = parseLine(readFileSync(file, 'utf8').split('\n', 1)[0] ?? '');
    return header?.type === 'log' ? header.root : undefined;
  } catch {
    // Deleted meanwhile.
    return undefined;
  }
}

/** A conversation's events, or only those of `types`, which spares parsing the large ones. */
export function readLog(file: string, types?: readonly Event['type'][]): Event[] {
  const starts = types && ['log', ...types].map((type) => `{"type":"${type}"`);
  const events: Event[] = [];
  for (const line of readFileSync(file, 'utf8').split('\n')) {
    const record = !starts || starts.some((start) => line.startsWith(start)) ? parseLine(line) : undefined;
    if (record?.type !== 'log') {
      if (record?.runId) events.push(record);
    } else if (record.version > LOG_VERSION) {
      throw new UsageError(`${file} has version ${record.version}; this Handrail reads ${LOG_VERSION}. Upgrade it.`);
    }
  }
  return events;
}
