import { isIPv4, isIPv6 } from 'node:net';
import { unescape as decode } from 'node:querystring';
import type { Settings } from '../../shared/settings.ts';
import { UsageError } from '../base/errors.ts';
import type { ModelInfo } from './model.ts';

const OLLAMA_PORT = 11434;

export interface Address {
  /** Without credentials or a final slash, so it can be shown. */
  url: string;
  /** `user:password`, if the host had them. */
  credentials?: string;
  /** Another machine. */
  remote: boolean;
  /** False for Ollama's default address. */
  configured: boolean;
}

export function isLoopback(hostname: string): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || (isIPv4(hostname) && /^127\./.test(hostname));
}

function withSchemeAndPort(host: string): string {
  if (host.includes('://')) return host;
  const [given = '', ...path] = host.split('/');
  const authority = isIPv6(given) ? `[${given}]` : given.replace(/^:/, '127.0.0.1:');
  return [`http://${authority}${/:\d+$/.test(authority) ? '' : `:${OLLAMA_PORT}`}`, ...path].join('/');
}

/** Reads a host as Ollama does: no scheme means port 11434, and "every interface" means loopback. */
export function addressOf(settings: Pick<Settings, 'host'>, env: NodeJS.ProcessEnv = process.env): Address {
  const given = (settings.host ?? env.OLLAMA_HOST ?? '').trim().replace(/^["']|["']$/g, '');
  const text = withSchemeAndPort(given || '127.0.0.1');
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    const shown = given.slice(given.lastIndexOf('@') + 1);
    throw new UsageError(`${settings.host ? 'The host' : 'OLLAMA_HOST'} "${shown}" is not an http or https address.`);
  }
  if (url.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
  if (url.hostname === '[::]') url.hostname = '[::1]';
  const { hostname, username, password } = url;
  return {
    url:
      url.origin +
      url.pathname
        .split('/')
        .filter(Boolean)
        .map((part) => `/${part}`)
        .join(''),
    ...(username && { credentials: decode(`${username}:${password}`) }),
    remote: !isLoopback(hostname),
    configured: given !== '',
  };
}

/** A GGUF file on this machine, or `hf:OWNER/REPOSITORY/FILE.gguf`. */
export function isGguf(model: string | undefined): model is string {
  return /\.gguf$|^hf:/i.test(model ?? '');
}

/** The back end that the settings ask for. */
export function backendOf(settings: Settings, address: Address): ModelInfo['backend'] {
  if (settings.backend !== 'auto') return settings.backend;
  // llama-server names its model after the file, so the host decides first.
  if (address.url.endsWith('/v1')) return 'openai';
  return isGguf(settings.model) ? 'embedded' : 'ollama';
}
