import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, Failure, messageOf } from '../../base/errors.ts';
import { storeFolder } from '../../base/folders.ts';
import { parseScript } from '../../code/shell/parse.ts';
import type { Script } from '../../code/shell/script.ts';

const VERSION = 1;

function storeFile(root: string): string {
  return join(storeFolder(root), 'allowed-commands.jsonl');
}

function parseEntry(line: string): { version?: unknown; command?: unknown } {
  try {
    return { ...JSON.parse(line) };
  } catch {
    // A torn line allows nothing, and the others stand.
    return {};
  }
}

/** The commands that the user has allowed for good in this workspace. */
export function storedCommands(root: string): string[] {
  const file = storeFile(root);
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
    throw new Failure(`Cannot read ${file}: ${messageOf(error)}`);
  }
  return text.split('\n').flatMap((line) => {
    const { version, command } = parseEntry(line);
    if (typeof version === 'number' && version > VERSION) {
      throw new Failure(
        `${file} has version ${version}, and this Handrail reads ${VERSION}. Upgrade, or remove the file.`,
      );
    }
    return version === VERSION && typeof command === 'string' ? [command] : [];
  });
}

/** One append for each entry, so that two editors need no lock. */
export function storeCommand(root: string, command: string): void {
  const file = storeFile(root);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  appendFileSync(file, `\n${JSON.stringify({ version: VERSION, command })}\n`, { mode: 0o600 });
}

/** Whether `command` is one of `entries`, or is made of nothing but whole entries. */
export async function isListed(command: string, script: Script, entries: readonly string[]): Promise<boolean> {
  if (entries.some((entry) => entry.trim() === command)) return true;
  if (script.shape === 'complex' || script.shape === 'broken' || script.commands.length === 0) return false;
  const keys = new Set<string>();
  for (const entry of entries) {
    const { commands, shape } = await parseScript(entry);
    // A chain is allowed as a whole: `cd build && rm *` does not allow `rm *`.
    if (shape === 'chain') keys.add(commands.map(({ key }) => key).join('\n'));
  }
  const own = script.commands.map(({ key }) => key);
  return own.every((key) => keys.has(key)) || (script.shape === 'chain' && keys.has(own.join('\n')));
}
