import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { runBuilt } from '../support/cli.ts';
import { STAND_INS } from '../support/machine.ts';
import { CALC, FIX, project } from '../support/project.ts';
import { ollama } from '../support/scripted-ollama.ts';

const REAL = {
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => folder !== STAND_INS)
    .join(delimiter),
};

test('the built program fixes and proves the calculator with the real npm', async () => {
  const p = project(CALC);
  const flags = ['--allow', 'npm test'];
  const { code, result } = await runBuilt(p, await ollama([FIX]), 'Fix the failing test', flags, { env: REAL });
  expect([code, result.status, result.changedFiles]).toEqual([0, 'done', ['calc.js']]);
  expect(result.proof.lines).toContain('✓ failed before the change: add');
});

test.each([
  ['test', {}],
  ['run lint', {}],
  ['test', { pretest: 'echo first' }],
])("the tests' stand-in for npm %s does what npm does, with more scripts %j", (args, more) => {
  const scripts = { 'test:other': 'false', test: 'tool && exit 3', lint: 'tool >&2', ...more };
  const p = project({
    'package.json': JSON.stringify({ name: 'a', scripts }),
    'node_modules/.bin/tool': '#!/bin/sh\necho "$npm_lifecycle_event in $PWD"\n',
  });
  chmodSync(p.path('node_modules/.bin/tool'), 0o755);
  const ran = (program, env) => {
    const { status, stdout, stderr } = spawnSync(program, args.split(' '), { cwd: p.root, env, encoding: 'utf8' });
    return { status, stdout, stderr };
  };
  const real = ran('npm', { ...p.env, ...REAL });
  expect(real.stdout + real.stderr).toContain(` in ${p.root}`);
  expect(ran(join(STAND_INS, 'npm'), p.env)).toEqual(real);
});
