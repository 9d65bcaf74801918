import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Settings } from '../../../shared/settings.ts';
import { messageOf } from '../../base/errors.ts';
import { childEnvironment } from '../../models/embedded/install.ts';
import { ConfigFile } from '../helix/config-file.ts';
import { isOlder, type Note } from './finding.ts';

interface KnownEditor {
  name: string;
  programs: string[];
  oldest: string;
  /** What is left to do before Handrail works there. */
  missing?(): string | undefined;
}

function missingExtension(): string | undefined {
  const folders = ['.vscode', '.vscode-server'].map((name) => join(homedir(), name, 'extensions')).filter(existsSync);
  const installed = folders.some((folder) => readdirSync(folder).some((name) => name.startsWith('handrail.handrail-')));
  return installed
    ? undefined
    : 'The extension is not installed. Build it with "npm run package", and install the VSIX.';
}

function missingHelixServer(): string | undefined {
  try {
    const configured = new ConfigFile('languages.toml').text.includes('handrail');
    return configured ? undefined : 'Handrail is not set up there. Run "handrail setup helix --write".';
  } catch (error) {
    return messageOf(error);
  }
}

const EDITORS: readonly KnownEditor[] = [
  { name: 'VS Code', programs: ['code'], oldest: '1.101', missing: missingExtension },
  { name: 'Neovim', programs: ['nvim'], oldest: '0.11' },
  { name: 'Helix', programs: ['hx', 'helix'], oldest: '25.01', missing: missingHelixServer },
];

async function versionOf({ programs }: KnownEditor, settings: Settings): Promise<string | undefined> {
  // Windows runs `code` through a shell, which looks in the working folder first.
  const options = {
    cwd: homedir(),
    env: childEnvironment(settings),
    shell: process.platform === 'win32',
    timeout: 10_000,
  };
  for (const program of programs) {
    const ran = await promisify(execFile)(program, ['--version'], options).catch(() => undefined);
    const version = /\d+\.\d+(\.\d+)?/.exec(ran?.stdout.slice(0, 200) ?? '')?.[0];
    if (version) return version;
  }
  return undefined;
}

export async function checkEditors(settings: Settings, note: Note): Promise<void> {
  const versions = await Promise.all(EDITORS.map((editor) => versionOf(editor, settings)));
  for (const [index, { name, oldest, missing }] of EDITORS.entries()) {
    const version = versions[index];
    if (!version) continue;
    const problem = isOlder(version, oldest) ? `Update it to ${oldest} or later.` : missing?.();
    note(problem ? 'warning' : 'ok', 'editor', `${name} ${version}${problem ? `. ${problem}` : ''}`);
  }
  if (!versions.some(Boolean)) note('ok', 'editor', 'none on PATH; "handrail run" needs none');
}
