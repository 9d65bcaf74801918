// Stands in for node-llama-cpp. A "model" is a JSON script of replies, and a token is a byte or a marker.
import { appendFileSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const MARKERS = ['<think>', '</think>'];
const bytes = (text = '') => [...Buffer.from(text)];
const detokenize = (tokens) =>
  Buffer.from(tokens.flatMap((token) => (token < 256 ? token : bytes(MARKERS[token - 256])))).toString();

function tokensOf({ thinking, text = '', calls = [] }) {
  const written = calls.map(({ name, args }) => `<tool_call>${JSON.stringify({ name, arguments: args })}</tool_call>`);
  return [...(thinking ? [256, ...bytes(thinking), 257] : []), ...bytes(text + written.join(''))];
}

function sequenceFor(file, script, contextSize) {
  const log = (entry) => appendFileSync(`${file}.log`, `${JSON.stringify(entry)}\n`);
  let state = [];
  let read = 0;
  return {
    contextSize,
    get nextTokenIndex() {
      return state.length;
    },
    async adaptStateToTokens(tokens) {
      const differs = state.findIndex((token, index) => token !== tokens[index]);
      if (differs >= 0) state = state.slice(0, differs);
      read = 0;
    },
    async evaluateWithoutGeneratingNewTokens(tokens) {
      state.push(...tokens);
      read += tokens.length;
    },
    async takeCheckpoint() {},
    async *evaluate(tokens) {
      state.push(...tokens);
      log({ prompt: detokenize(state), read: read + tokens.length, pid: process.pid, env: Object.keys(process.env) });
      const reply = script.shift() ?? { text: 'Done.' };
      for (const token of tokensOf(reply)) {
        state.push(token);
        yield token;
      }
      if (reply.cut) process.kill(process.pid, 'SIGKILL');
      try {
        while (reply.hang) yield await sleep(100, 32);
      } finally {
        if (reply.hang) log({ aborted: true });
      }
    },
  };
}

export const getLlama = async () => ({
  gpu: false,
  cpuMathCores: 1,
  async loadModel({ modelPath }) {
    process.stdout.write('noise from the native library\n');
    const script = JSON.parse(readFileSync(modelPath, 'utf8'));
    return {
      trainContextSize: 8192,
      fileInfo: { metadata: {} },
      fileInsights: { totalParameters: 1e9 },
      tokens: { bos: null },
      tokenize: (text) => bytes(text),
      detokenize,
      createContext: async ({ contextSize }) => ({
        getSequence: () => sequenceFor(modelPath, script, contextSize.max),
      }),
    };
  },
});
