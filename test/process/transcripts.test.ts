import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run } from '../support/cli.ts';
import { project } from '../support/project.ts';
import { SCENARIOS } from '../support/scenarios.ts';
import { ollama, SMALL_MODEL } from '../support/scripted-ollama.ts';

const RECORDED = JSON.parse(readFileSync(new URL('../fixtures/transcripts.json', import.meta.url), 'utf8'));

test.each(Object.keys(SCENARIOS))("a real model's replies to the scenario %s end as they should", async (name) => {
  const [files, request, ...flags] = SCENARIOS[name];
  const { dialect, replies, lines, status, changed, requests } = RECORDED[name];
  const p = project(files);
  const server = await ollama(replies, dialect === 'text' ? { models: [SMALL_MODEL], lines } : {});
  const { result } = await run(p, server, request, ['--yes', ...flags]);
  const texts = result.changedFiles.map((path) => [path, p.exists(path) ? p.read(path) : null]);
  expect([result.status, Object.fromEntries(texts)]).toEqual([status, changed]);
  // An edit that now lands, and did not when it was recorded, is followed by one more request.
  expect(server.requests).toHaveLength(requests ?? replies.length);
});
