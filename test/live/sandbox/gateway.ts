import { createServer, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { pipeline } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';

const INFERENCE = /^\/(api\/(chat|generate)|v1\/chat\/completions)$/;
const METADATA = /^\/(api\/(show|tags|ps|version)|v1\/models)$/;

/** A sandbox's one way out: a unix socket that passes inference and metadata requests to the model server. */
export class Gateway {
  /** The inference requests since it was last emptied, each { path, body }. */
  requests = [];

  constructor(host) {
    this.host = host;
    this.server = createServer((request, response) => this.pass(request, response).catch(() => response.destroy()));
  }

  listen(socket) {
    return new Promise((resolve) => this.server.listen(socket, resolve));
  }

  close() {
    this.server.close();
    this.server.closeAllConnections();
  }

  /** Resolves to the server's response. Without a body it is a GET. */
  send(path, body, signal) {
    const url = new URL(path, this.host);
    const options = {
      method: body?.length ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json' },
      agent: false,
      signal,
    };
    return new Promise((resolve, reject) =>
      (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, options, resolve).on('error', reject).end(body),
    );
  }

  async ask(path, value, signal) {
    const response = await this.send(path, value && JSON.stringify(value), signal);
    const answer = await text(response);
    if (response.statusCode !== 200)
      throw new Error(`${this.host} answered ${path} with ${response.statusCode}: ${answer}`);
    return answer;
  }

  async pass(request, response) {
    const inference = INFERENCE.test(request.url);
    if (!inference && !METADATA.test(request.url)) return response.writeHead(404).end();
    const body = await buffer(request);
    if (inference) this.requests.push({ path: request.url, body: JSON.parse(body) });
    const hungUp = new AbortController();
    response.on('close', () => hungUp.abort());
    const answer = await this.send(request.url, body, hungUp.signal);
    response.writeHead(answer.statusCode, { 'content-type': answer.headers['content-type'] ?? 'application/json' });
    pipeline(answer, response, () => {});
  }
}
