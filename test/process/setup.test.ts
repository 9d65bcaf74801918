import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { BIN, handrail } from '../support/cli.ts';
import { project } from '../support/project.ts';

const FOLDER = '../home/config/helix';
const LANGUAGES = `${FOLDER}/languages.toml`;
const MINE = '\ufeff# mine\n[[language]]\nname = "python"\nlanguage-servers = ["pyright"] # fast\n';
const HX = `#!/bin/sh
case "$2" in
  rust) printf 'Configured language servers:\\n  ✓ future-analyzer: /bin/fa\\nConfigured formatter: None\\n' ;;
  adl) echo 'Configured language servers: None' ;;
  *) echo "Language '$2' not found" ;;
esac
`;

const setup = (p, ...args) => handrail(p, ['setup', 'helix', ...args], { env: { PATH: p.path('bin') } });
const servers = (text) => Object.fromEntries(parse(text).language.map((l) => [l.name, l['language-servers']]));

test('without --write it prints a configuration and changes nothing, also with no Helix installed', async () => {
  const p = project();
  const { code, stdout, stderr } = await setup(p);
  expect(code).toBe(0);
  expect(servers(stdout).go).toEqual(['gopls', 'golangci-lint-lsp', 'handrail']);
  expect(parse(stdout)['language-server'].handrail).toEqual({ command: process.execPath, args: [BIN, 'lsp'] });
  expect(stdout).toContain('# display-progress-messages = true');
  expect(stderr).toContain('assumed the servers of Helix 25.07');
  expect(p.exists(FOLDER)).toBe(false);
});

test("--write keeps the user's file and Helix's servers, makes a backup, and is idempotent", async () => {
  const p = project({
    'dotfiles.toml': MINE,
    'bin/hx': HX,
    'bin/handrail': '',
    [`${FOLDER}/config.toml`]: 'theme = "x"\n',
  });
  chmodSync(p.path('bin/hx'), 0o755);
  chmodSync(p.path('dotfiles.toml'), 0o600);
  symlinkSync(p.path('dotfiles.toml'), p.path(LANGUAGES));
  const flags = ['--write', '--config', '--languages', 'python,rust,adl'];

  expect((await setup(p, ...flags)).code).toBe(0);
  const written = p.read('dotfiles.toml');
  expect(written.startsWith(MINE.replace('"]', '", "handrail"]'))).toBe(true);
  expect(written).toContain('command = "handrail"');
  expect(servers(written.slice(1))).toMatchObject({ rust: ['future-analyzer', 'handrail'], adl: ['handrail'] });
  expect(lstatSync(p.path(LANGUAGES)).isSymbolicLink()).toBe(true);
  expect(statSync(p.path(LANGUAGES)).mode & 0o777).toBe(0o600);
  expect(p.read(`${LANGUAGES}.bak`)).toBe(MINE);
  expect(p.read(`${FOLDER}/config.toml`)).toMatch(/^theme = "x"\n.*display-progress-messages/s);
  expect(p.read(`${FOLDER}/config.toml`)).not.toContain('auto-save');

  expect((await setup(p, ...flags)).stdout).toContain('already set up');
  expect(p.read(LANGUAGES)).toBe(written);
  expect(readdirSync(p.path(FOLDER))).toHaveLength(4);
});

test('broken TOML, an unknown language or another editor is an error that changes nothing', async () => {
  const p = project({ [LANGUAGES]: MINE, [`${FOLDER}/config.toml`]: '# ok\n[editor\n' });
  for (const [ended, message] of [
    [await setup(p, '--write', '--config'), /config\.toml, line 2: not valid TOML/],
    [await setup(p, '--write', '--languages', 'klingon'), /"klingon"/],
    [await handrail(p, ['setup', 'emacs']), /Only Helix/],
  ]) {
    expect(ended).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  }
  expect(p.read(LANGUAGES)).toBe(MINE);
});
