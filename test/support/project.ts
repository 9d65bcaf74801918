import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export { CALC, FIX } from './calc.ts';

/** A disposable workspace, with a home folder of its own beside it. */
export function project(files = {}, parent = tmpdir()) {
  const base = realpathSync(mkdtempSync(join(parent, 'handrail-test-')));
  onTestFinished(() => rmSync(base, { recursive: true, force: true, maxRetries: 5 }));
  const [root, home] = [join(base, 'project'), join(base, 'home')];
  mkdirSync(root);
  mkdirSync(home);
  const path = (name) => join(root, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);

  const inherited = Object.entries(process.env).filter(([key]) => !/^(OLLAMA|HANDRAIL|VITEST|npm_)/.test(key));
  const env = {
    ...Object.fromEntries(inherited),
    XDG_CONFIG_HOME: join(home, 'config'),
    XDG_DATA_HOME: join(home, 'data'),
    npm_config_update_notifier: 'false',
  };
  return {
    base,
    root,
    home,
    env,
    path,
    write,
    read: (name) => readFileSync(path(name), 'utf8'),
    bytes: (name) => readFileSync(path(name)),
    exists: (name) => existsSync(path(name)),
    userSettings: (settings) =>
      write(
        '../home/config/handrail/settings.json',
        typeof settings === 'string' ? settings : JSON.stringify(settings),
      ),
  };
}

/** What the data folder holds for single workspaces. Only a sandbox makes `caches`, so that one may be missing. */
export function storedWorkspaces(p) {
  const [stores, caches] = ['workspaces', 'caches'].map((name) => join(p.env.XDG_DATA_HOME, 'handrail', name));
  return [...readdirSync(stores), ...(existsSync(caches) ? readdirSync(caches) : [])];
}
