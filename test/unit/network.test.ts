import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { proxyFor } from '../../server/models/network.ts';
import { handrail } from '../support/cli.ts';
import { connected, scriptedEngine, stubEnv } from '../support/models.ts';
import { listen } from '../support/ollama-server.ts';
import { project } from '../support/project.ts';
import { deadHost, ollama } from '../support/scripted-ollama.ts';

const WEIGHTS = '[]';
const NO_PROXY = { https_proxy: '', no_proxy: '', NO_PROXY: '' };

/** Lists one model as Ollama does, and serves one file as a hub does, under a certificate of its own. */
async function secureServer(folder) {
  const [key, cert] = [folder.path('key.pem'), folder.path('cert.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test';
  const names = 'subjectAltName=IP:127.0.0.1,DNS:models.test';
  execFileSync('openssl', [...request.split(' '), '-addext', names, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const server = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url }, response) => {
    if (url.startsWith('/api/')) return response.end('{"models":[{"name":"far:4b"}]}');
    const etag = createHash('sha256').update(WEIGHTS).digest('hex');
    response.writeHead(200, { etag, 'content-length': WEIGHTS.length }).end(WEIGHTS);
  });
  const { url, close } = await listen(server);
  onTestFinished(close);
  return { url: url.replace('http', 'https'), port: server.address().port, cert };
}

/** Tunnels to `port` on loopback, whatever is asked for; without a port, it refuses. */
async function proxy(port) {
  const asked = [];
  const clients = [];
  const server = createServer().on('connect', ({ url, headers }, client) => {
    clients.push(client);
    asked.push([url, headers['proxy-authorization']]);
    if (!port) return client.end('HTTP/1.1 407 No\r\n\r\n');
    const target = connect(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const [from, to] of [
      [client, target],
      [target, client],
    ])
      from.on('error', () => to.destroy()).pipe(to);
  });
  const { url, close } = await listen(server);
  onTestFinished(() => {
    for (const client of clients) client.destroy();
    return close();
  });
  return { url, asked };
}

test.each([
  ['https://hub.test', '', true],
  ['http://hub.test', '', false],
  ['https://localhost', '', false],
  ['https://hub.test', '*', false],
  ['https://cdn.hub.test', 'other.test, HUB.test', false],
  ['https://hub.test', '.hub.test', false],
  ['https://myhub.test', 'hub.test', true],
  ['https://hub.test', 'hub.test:443', false],
  ['https://hub.test', 'hub.test:8443', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.8,192.0.2.0/99', true],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
])('%s with NO_PROXY=%j is proxied: %s', (url, NO_PROXY, proxied) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: 'gate.test:3128', NO_PROXY })?.host).toBe(
    proxied ? 'gate.test:3128' : undefined,
  );
});

test('a remote host and a download go through the proxy', async () => {
  const folder = project();
  scriptedEngine(folder);
  const { port, cert } = await secureServer(folder);
  const { url, asked } = await proxy(port);
  const far = 'https://models.test';
  const env = { ...NO_PROXY, HTTPS_PROXY: url.replace('//', '//me:pw@'), NODE_EXTRA_CA_CERTS: cert, HF_ENDPOINT: far };
  expect((await handrail(folder, ['models', '--host', far], { env })).stdout).toContain('* far:4b');
  expect(await handrail(folder, ['models', 'pull', 'hf:a/b/c.gguf'], { env })).toMatchObject({ code: 0 });
  expect(new Set(asked.map(String))).toEqual(new Set([`models.test:443,Basic ${btoa('me:pw')}`]));
});

test('a proxy that is down, refuses or is misspelt is named, without its password', async () => {
  for (const [url, cause] of [
    [await deadHost(), /the proxy 127.0.0.1:\d+ failed \(ECONNREFUSED\).*NO_PROXY/],
    [(await proxy()).url, /the proxy .* failed \(it answered HTTP 407\)/],
    ['socks5://127.0.0.1:1', /HTTPS_PROXY is not an http or https address/],
  ]) {
    stubEnv({ ...NO_PROXY, HTTPS_PROXY: url.replace('//', '//me:secret@') });
    const { message } = await connected({ host: 'https://models.test' }).catch((error) => error);
    expect(message).toMatch(cause);
    expect(message).not.toContain('secret');
  }
});

test('an untrusted certificate, and https to a plain server, are not taken for a server that is down', async () => {
  const { url } = await secureServer(project());
  await expect(connected({ host: url })).rejects.toThrow(/certificate is not trusted.*NODE_EXTRA_CA_CERTS/);
  await expect(connected({ host: (await ollama()).url.replace('http', 'https') })).rejects.toThrow('use http://');
});
