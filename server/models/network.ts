import type { IncomingMessage, RequestOptions } from 'node:http';
import { BlockList, isIP } from 'node:net';
import { oneLine } from '../../shared/text.ts';
import { codeOf, messageOf, UsageError } from '../base/errors.ts';
import { isLoopback } from './address.ts';

/** One entry of `NO_PROXY`: `*`, a domain with all below it, an address or a range of them, perhaps with a port. */
function covers(entry: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const [base = '', bits] = entry.split('/');
  if (isIP(base)) {
    const family = isIP(base) === 6 ? 'ipv6' : 'ipv4';
    const length = Number(bits ?? (family === 'ipv6' ? 128 : 32));
    const range = new BlockList();
    try {
      range.addSubnet(base, length, family);
    } catch {
      return false;
    }
    return isIP(host) === isIP(base) && range.check(host, family);
  }
  const [, domain, port] = /^(?:\*?\.)?\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  return entry === '*' || (`.${host}`.endsWith(`.${domain}`) && (!port || port === (url.port || '443')));
}

/** The proxy for `url`. Only https goes through one, so a proxy never reads a prompt. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv = process.env): URL | undefined {
  const given = (env.https_proxy || env.HTTPS_PROXY)?.trim();
  if (!given || url.protocol !== 'https:' || isLoopback(url.hostname)) return undefined;
  const exceptions = (env.no_proxy || env.NO_PROXY || '').toLowerCase().split(/[\s,]+/);
  if (exceptions.some((entry) => entry && covers(entry, url))) return undefined;
  const text = given.includes('://') ? given : `http://${given}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new UsageError('HTTPS_PROXY is not an http or https address. Correct it, or add the host to NO_PROXY.');
}

/**
 * One request, through `node:http`: unlike `fetch`, it waits out any silence and follows no redirect. No connection is
 * kept, since the other side may close it during a long command.
 */
export async function request(url: string, options: RequestOptions, body?: string): Promise<IncomingMessage> {
  const proxy = proxyFor(new URL(url));
  const agent = proxy ? new (await import('./tunnel.ts')).HttpsProxyAgent(proxy, { signal: options.signal }) : false;
  const http = url.startsWith('https:') ? await import('node:https') : await import('node:http');
  return new Promise((resolve, reject) => {
    const sent = http.request(url, { ...options, agent }, resolve).on('error', reject);
    // The agent would pass the proxy's refusal off as the server's answer.
    sent.once('proxyConnect', ({ statusCode }: { statusCode: number }) => {
      if (statusCode !== 200) reject(new Error(`it answered HTTP ${statusCode}`));
    });
    sent.end(body);
  });
}

/** Why `url` could not be reached and what to do, where that is not simply a server that is down. */
export function obstacleTo(url: string, error: unknown): string | undefined {
  const code = codeOf(error) ?? '';
  const said = oneLine(messageOf(error), 160);
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') return `its certificate is for another name (${said}). Use that name.`;
  if (/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/.test(code)) return `${said}. Renew it, or set this machine's clock.`;
  if (/CERT|UNABLE_TO_VERIFY|INVALID_CA/.test(code)) {
    return `its certificate is not trusted (${said}). Set NODE_EXTRA_CA_CERTS to a PEM file with its issuer's certificate.`;
  }
  if (code === 'EPROTO' || code.startsWith('ERR_SSL'))
    return 'the TLS handshake failed. If it speaks plain HTTP, use http://.';
  const proxy = proxyFor(new URL(url));
  if (proxy)
    return `the proxy ${proxy.host} failed (${code || said}). Correct HTTPS_PROXY, or add the host to NO_PROXY.`;
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN')
    return `its name cannot be looked up (${code}). Check the name and the network.`;
  return undefined;
}
