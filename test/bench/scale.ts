import { execFileSync } from 'node:child_process';
import { rgPath } from '@vscode/ripgrep';
import { call, say } from '../support/ollama-server.ts';
import { inFolder, play } from './play.ts';
import { alternate, ratio, timed } from './rows.ts';

const pathOf = (n) => `src/area${Math.floor(n / 100)}/module${n}.js`;

/** `count` small source files, each with a function of its own. */
export function modules(count) {
  const body = (n) =>
    `export function handler${n}(request) {\n  const total = request.items.reduce((sum, item) => sum + item.price, 0);\n  return { id: ${n}, total };\n}\n`;
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [pathOf(n), body(n)]));
}

/** A run in which the model reads one more file in each step. */
export async function exploring(root, steps) {
  const reads = Array.from({ length: steps }, (_, n) =>
    call('explore', { read: [pathOf(n)], why: 'to see the handler' }),
  );
  const script = [...reads, say('They add up prices.')];
  const played = await play('handrail', root, 'What do the handlers do?', script, { settings: { maxSteps: 200 } });
  if (played.requests.length !== script.length)
    throw new Error(`The run ended after ${played.requests.length} requests.`);
  return played;
}

/** `stepMs` is the search step as the trace shows it. */
async function searching(root) {
  const script = [call('explore', { search: ['handler77('] }), say('In module77.js.')];
  const played = await play('handrail', root, 'Where is the seventy-seventh handler?', script);
  if (!played.requests[1].messages.at(-1).content.includes(pathOf(77))) throw new Error('The search missed its file.');
  const events = played.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return { ...played, stepMs: events.findLast((event) => event.type === 'step').ms };
}

export async function* files({ rounds }) {
  const [small, large, ripgrep] = await inFolder(modules(10_000), (few) =>
    inFolder(modules(100_000), (many) => {
      const bare = async () => {
        const { ms } = await timed(() =>
          execFileSync(rgPath, ['--line-number', '--fixed-strings', 'handler77(', '.'], { cwd: many }),
        );
        return { stepMs: ms };
      };
      return alternate(rounds, [() => searching(few), () => searching(many), bare]);
    }),
  );
  yield ratio("search in 100,000 files, to ripgrep's time", [large, ripgrep], 'stepMs', 1.5);
  yield ratio('time of a run at 100,000 files, to 10,000', [large, small], 'ms', 10);
  yield ratio('memory at 100,000 files, to 10,000', [large, small], 'ownMiB', 10);
}

export async function* steps({ rounds }) {
  const runs = await inFolder(modules(190), (root) =>
    alternate(rounds, [() => exploring(root, 190), () => exploring(root, 19)]),
  );
  yield ratio('time of a run at 190 steps, to 19', runs, 'ms', 10);
  yield ratio('memory at 190 steps, to 19', runs, 'ownMiB', 10);
}
