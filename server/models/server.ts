import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Settings } from '../../shared/settings.ts';
import { oneLine } from '../../shared/text.ts';
import { codeOf, Failure, messageOf, UsageError } from '../base/errors.ts';
import { isRecord } from '../base/json.ts';
import type { Address } from './address.ts';
import { obstacleTo, request } from './network.ts';

const METADATA_SECONDS = 30;
const MAX_ERROR_LENGTH = 64 * 1024;
const RETRIES = 3;
const MAX_WAIT_MS = 60_000;
const BUSY = new Set([408, 429, 502, 503, 504]);

export class Unreachable extends Failure {
  /** `absent`: nothing listens there, as opposed to a server that dropped the connection. */
  constructor(
    message: string,
    readonly absent: boolean,
  ) {
    super(message);
  }
}

/** The server answered with an error. `detail` is its own wording. */
export class Rejected extends Failure {
  constructor(
    message: string,
    readonly status: number,
    readonly detail: string,
  ) {
    super(message);
  }
}

/** The wording in an error body: `{error}`, `{error: {message}}`, `{message}` or `{detail}`. */
export function wordingOf(body: unknown): string {
  if (!isRecord(body)) return String(body);
  const inner = body.error ?? body.message ?? body.detail;
  return inner === undefined ? JSON.stringify(body) : wordingOf(inner);
}

async function readError(response: IncomingMessage): Promise<string> {
  let text = '';
  try {
    for await (const chunk of response.setEncoding('utf8')) {
      text += chunk;
      if (text.length > MAX_ERROR_LENGTH) break;
    }
    return wordingOf(JSON.parse(text));
  } catch {
    return text;
  }
}

function waitBefore(retry: number, retryAfter = ''): number {
  const asked = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(asked) ? 500 * 2 ** retry : Math.max(asked, 0);
}

/** A model server. No redirect is followed, since it could lead to another machine. */
export class Server {
  readonly address: Address;
  private readonly key: string | undefined;

  constructor(
    private readonly backend: 'ollama' | 'openai',
    address: Address,
    private readonly settings: Settings,
  ) {
    const bare = backend === 'openai' && new URL(address.url).pathname === '/';
    this.address = bare ? { ...address, url: `${address.url}/v1` } : address;
    this.key = process.env[settings.apiKeyEnv]?.trim() || undefined;
  }

  /** Posts `body`, or gets if there is none. Gives a successful response, and asks a busy server again. */
  async send(url: string, body: string | undefined, signal: AbortSignal): Promise<IncomingMessage> {
    for (let retry = 0; ; retry++) {
      const response = await this.sendOnce(url, body, signal);
      const status = response.statusCode ?? 0;
      if (status >= 200 && status < 300) return response;
      const detail = await readError(response);
      const wait = waitBefore(retry, response.headers['retry-after']);
      if (!BUSY.has(status) || retry === RETRIES || wait > MAX_WAIT_MS) throw this.rejection(detail, status);
      await sleep(wait, undefined, { signal });
    }
  }

  /** Runs a request that needs no inference, so a server that stays silent is a broken one. */
  async briefly<T>(signal: AbortSignal, ask: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const deadline = AbortSignal.timeout(METADATA_SECONDS * 1000);
    try {
      return await ask(AbortSignal.any([signal, deadline]));
    } catch (error) {
      signal.throwIfAborted();
      if (deadline.aborted) {
        throw new Failure(
          `The model server at ${this.address.url} gave no answer in ${METADATA_SECONDS} s. Restart it.`,
        );
      }
      if (error instanceof Failure || error instanceof UsageError) throw error;
      throw new Failure(
        `${this.address.url} does not answer like a model server. Check the host and backend settings.`,
      );
    }
  }

  /** The failure for an error in the server's own words. `status` is 200 for one inside a stream. */
  rejection(wording: string, status = 200): Rejected {
    const detail = this.key ? wording.replaceAll(this.key, '[key]') : wording;
    const said = oneLine(detail, 240).replace(/\.$/, '') || 'no reason given';
    const failed = `The model server at ${this.address.url} failed${status === 200 ? '' : ` (HTTP ${status})`}`;
    return new Rejected(`${failed}: ${said}. ${this.remedyFor(status, detail)}`, status, detail);
  }

  private remedyFor(status: number, detail: string): string {
    if (status === 401 || status === 403) return `Put a key that it accepts in ${this.settings.apiKeyEnv}.`;
    if (BUSY.has(status)) return 'It is busy; try again later.';
    if (status >= 300 && status < 400) return 'Redirects are not followed; set the host to the final address.';
    if (status === 404) return 'Check the host and the model; an OpenAI-compatible host ends in /v1.';
    if (/memory/i.test(detail)) return 'Choose a smaller model, or lower contextTokens.';
    if (/support tools|--jinja|tool.choice/i.test(detail)) return 'Enable tools there, or set dialect to "text".';
    return 'See its log, or run "handrail doctor".';
  }

  private async sendOnce(url: string, body: string | undefined, signal: AbortSignal): Promise<IncomingMessage> {
    const headers = { 'content-type': 'application/json', ...(this.key && { authorization: `Bearer ${this.key}` }) };
    const method = body === undefined ? 'GET' : 'POST';
    try {
      return await request(url, { method, headers, signal, auth: this.address.credentials }, body);
    } catch (error) {
      signal.throwIfAborted();
      const obstacle = obstacleTo(url, error);
      if (obstacle) throw new Unreachable(`Cannot use the model server at ${this.address.url}: ${obstacle}`, false);
      const cause = codeOf(error) ?? oneLine(messageOf(error));
      const start = this.backend === 'ollama' ? 'Start Ollama with "ollama serve"' : 'Start it';
      const message = `Cannot reach the model server at ${this.address.url} (${cause}). ${start}, or correct the host.`;
      throw new Unreachable(message, (error as NodeJS.ErrnoException).syscall === 'connect');
    }
  }
}
