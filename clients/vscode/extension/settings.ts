import { ConfigurationTarget, workspace } from 'vscode';
import { contributes } from '../package.json';

const KEYS = Object.keys(contributes.configuration.properties).map((name) => name.replace('handrail.', ''));

/**
 * Only what the user set. A default would hide Handrail's own settings files, and a workspace's value would let a
 * repository approve commands or choose where its prompts go.
 */
export function userSettings(): Record<string, unknown> {
  const configuration = workspace.getConfiguration('handrail');
  const entries = KEYS.map((key) => [key, configuration.inspect(key)?.globalValue]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export async function setUserSetting(key: string, value: string): Promise<void> {
  await workspace.getConfiguration('handrail').update(key, value, ConfigurationTarget.Global);
}
