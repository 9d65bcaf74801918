import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { oneLine } from '../../../shared/text.ts';
import { codeOf, Failure, messageOf } from '../../base/errors.ts';
import type { Activity } from '../backend.ts';
import { transferred } from '../sizes.ts';

const ATTEMPTS = 3;
const MAX_REDIRECTS = 5;

export interface RemoteFile {
  url: string;
  bytes: number;
  sha256: string;
}

function failure(url: string, error: unknown): Failure {
  if (error instanceof Failure) return error;
  const cause = codeOf((error as Error).cause) ?? codeOf(error) ?? oneLine(messageOf(error));
  return new Failure(`Cannot download ${url} (${cause}). Check the network and the disk; another try resumes.`);
}

/** `fetch` drops the token when it is redirected to another origin. */
async function ask(url: string, init: RequestInit, headers: Record<string, string> = {}): Promise<Response> {
  const token = process.env.HF_TOKEN;
  const all = { 'accept-encoding': 'identity', ...headers, ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(url, { ...init, headers: all });
  if (response.status < 400) return response;
  await response.body?.cancel();
  throw new Failure(
    `Cannot download ${url} (HTTP ${response.status}). Check the name, set HF_TOKEN or HF_ENDPOINT, or give a GGUF file as the model.`,
  );
}

/** The size and checksum that the hub announces. They come with its redirect to the storage, which is not followed. */
export async function inspect(url: string, signal: AbortSignal): Promise<RemoteFile> {
  try {
    let next = new URL(url);
    for (let hop = 0; hop < MAX_REDIRECTS && next.origin === new URL(url).origin; hop++) {
      const { headers, ok } = await ask(next.href, { method: 'HEAD', redirect: 'manual', signal });
      const header = (name: string, own: string): string => headers.get(name) ?? (ok ? headers.get(own) : '') ?? '';
      const sha256 = /[\da-f]{64}/.exec(header('x-linked-etag', 'etag'))?.[0];
      const bytes = Number(header('x-linked-size', 'content-length'));
      if (sha256 && bytes > 0) return { url, bytes, sha256 };
      if (ok) break;
      next = new URL(headers.get('location') ?? '', next);
    }
  } catch (error) {
    signal.throwIfAborted();
    throw failure(url, error);
  }
  throw new Failure(
    `${url} comes with no size and SHA-256 to check. Download it yourself, and give its path as the model.`,
  );
}

function sizeOf(file: string): Promise<number> {
  return stat(file).then(
    ({ size }) => size,
    () => 0,
  );
}

async function resume(
  remote: RemoteFile,
  part: string,
  signal: AbortSignal,
  onBytes: (done: number) => void,
): Promise<void> {
  const had = await sizeOf(part);
  if (had >= remote.bytes) return;
  const response = await ask(remote.url, { signal }, had ? { range: `bytes=${had}-` } : {});
  // A server that ignores the range sends the whole file.
  let done = response.status === 206 ? had : 0;
  async function* counted(): AsyncGenerator<Uint8Array> {
    for await (const chunk of response.body ?? []) {
      done += chunk.length;
      if (done > remote.bytes) return;
      yield chunk;
      onBytes(done);
    }
  }
  await pipeline(counted, createWriteStream(part, { flags: done ? 'a' : 'w' }), { signal });
  if (done < remote.bytes) throw new Error('the connection closed early');
}

/** Claims `lock` for this process, unless a living one has it. */
async function claim(lock: string): Promise<void> {
  const holder = Number(await readFile(lock, 'utf8').catch(() => ''));
  let alive = false;
  try {
    alive = holder > 0 && process.kill(holder, 0);
  } catch {
    // Its process was killed in mid-download.
  }
  if (alive) throw new Failure(`Process ${holder} is downloading this model. Wait for it, or delete ${lock}.`);
  await writeFile(lock, String(process.pid));
}

/** `file` appears only once it is whole and its checksum is right. */
export async function download(
  remote: RemoteFile,
  file: string,
  signal: AbortSignal,
  onActivity: (activity: Activity) => void,
): Promise<void> {
  // The checksum in the name keeps a newer upload from being appended to an older one.
  const part = `${file}.${remote.sha256.slice(0, 12)}.part`;
  const name = basename(file);
  await mkdir(dirname(file), { recursive: true });
  await claim(`${file}.lock`);
  let reported = -1;
  const onBytes = (done: number): void => {
    const permille = Math.floor((done / remote.bytes) * 1000);
    if (permille !== reported) onActivity(transferred(`Downloading ${name}`, done, remote.bytes));
    reported = permille;
  };
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        await resume(remote, part, signal, onBytes);
        break;
      } catch (error) {
        if (attempt === ATTEMPTS || signal.aborted || error instanceof Failure) throw error;
      }
    }
    onActivity({ text: `Checking ${name}`, percent: 100 });
    const hash = createHash('sha256');
    for await (const chunk of createReadStream(part, { signal, highWaterMark: 1 << 20 })) hash.update(chunk);
    if (hash.digest('hex') !== remote.sha256) {
      await rm(part);
      throw new Failure(`The download of ${name} has the wrong checksum, and was deleted. Try again.`);
    }
    await rename(part, file);
  } catch (error) {
    signal.throwIfAborted();
    throw failure(remote.url, error);
  } finally {
    await rm(`${file}.lock`, { force: true });
  }
}
