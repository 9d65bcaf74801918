import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { listen, scriptedOllama } from '../support/ollama-server.ts';

function toDelta({ message }) {
  const asCall = ({ function: { name, arguments: args } }, index) => ({
    index,
    id: `call_${index}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(args) },
  });
  return { role: 'assistant', content: message.content, tool_calls: message.tool_calls?.map(asCall) };
}

/** A scripted Ollama that, like the real one, also answers at /v1, which is where pi asks. */
export async function ollamaWithV1(script, options) {
  const ollama = await scriptedOllama(script, options);
  const front = createServer(async (request, response) => {
    const v1 = request.url === '/v1/chat/completions';
    let body = request.method === 'POST' ? await buffer(request) : undefined;
    if (v1) body = JSON.stringify({ ...JSON.parse(body), options: { num_predict: JSON.parse(body).max_tokens } });
    const answer = await fetch(ollama.url + (v1 ? '/api/chat' : request.url), { method: request.method, body });
    const text = await answer.text();
    // Aider needs the `model` and `done` that Ollama puts in every piece.
    const marked = text.replace(/^\{"message":/gm, '{"model":"scripted","done":false,"message":');
    if (!v1 || !answer.ok) return response.writeHead(answer.status).end(marked);

    const deltas = text
      .trim()
      .split('\n')
      .map((line) => toDelta(JSON.parse(line)));
    const finish_reason = deltas.some((delta) => delta.tool_calls) ? 'tool_calls' : 'stop';
    const choices = [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason }];
    const events = choices.map((choice) => JSON.stringify({ choices: [{ index: 0, ...choice }] }));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end([...events, '[DONE]'].map((data) => `data: ${data}\n\n`).join(''));
  });
  const { url, close } = await listen(front);
  return { ...ollama, url, close: () => Promise.all([close(), ollama.close()]) };
}
