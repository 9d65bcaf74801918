import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';

const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
const REMOTE = fileURLToPath(new URL('neovim-remote.lua', import.meta.url));

export const repositoryFile = (path) => readFileSync(join(REPOSITORY, path), 'utf8');

/** The first Lua block under a heading of the manual. */
export function documented(heading) {
  const section = repositoryFile('docs/neovim.md').split(`# ${heading}\n`)[1];
  return section.match(/```lua\n(.*?)```/s)[1];
}

/** Starts a real headless Neovim in `project`, with `init` as its init.lua and this repository at ~/handrail. */
export function neovim(project, init, files = []) {
  if (spawnSync('nvim', ['--version']).error) throw new Error('These tests need Neovim 0.11 or later on PATH.');
  symlinkSync(REPOSITORY, join(project.home, 'handrail'), 'junction');
  project.write('../home/config/nvim/init.lua', init);
  const env = { ...project.env, HOME: project.home, XDG_STATE_HOME: project.home, XDG_CACHE_HOME: project.home };
  const child = spawn('nvim', ['--headless', '-n', '-S', REMOTE, ...files], { cwd: project.root, env });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let messages = '';
  child.stderr.on('data', (text) => {
    messages += text;
  });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exited;
    expect(messages).not.toMatch(/stack traceback|\b[EW]\d+:/);
  });

  async function lua(code) {
    child.stdin.write(`${JSON.stringify(code)}\n`);
    const line = await answers.next();
    const { ok, value } = line.done ? { ok: false, value: `Neovim ended: ${messages}` } : JSON.parse(line.value);
    if (!ok) throw new Error(value);
    return value;
  }
  const until = (code) => expect.poll(() => lua(code), { timeout: 60_000 });
  return {
    lua,
    until,
    /** Types keys as a user does. */
    type: (keys) => lua(`vim.api.nvim_input([==[${keys}]==])`),
    command: (line) => lua(`vim.cmd([==[${line}]==])`),
  };
}

/** Lua that gives a buffer's text. */
export const textOf = (name) => `table.concat(vim.fn.getbufline('${name}', 1, '$'), '\\n') .. '\\n'`;

/** Lua that answers every menu with the first item whose label has `label` in it. */
export const choosing = (label) => `vim.ui.select = function(items, options, choose)
  choose(vim.iter(items):find(function(item)
    return (options.format_item or tostring)(item):find('${label}', 1, true) ~= nil
  end))
end`;
