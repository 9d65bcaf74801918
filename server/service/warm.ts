import { nativeDialect } from '../agent/dialects/native.ts';
import { teachingFor } from '../agent/dialects/text-prompts.ts';
import { policyFor, switchesOf } from '../base/policy.ts';
import type { Loaded } from '../base/settings/load.ts';
import { WorkingSet } from '../base/working-set.ts';
import type { Parts } from './bench.ts';

/** Loads a local model and has it read the start that every task shares, while the user is still typing. */
export async function warmUp({ settings }: Loaded, { connect, toolbox }: Parts, signal: AbortSignal): Promise<void> {
  if (!switchesOf(settings).warmUp) return;
  const model = await connect({ settings, signal, localOnly: true });
  if (model.info.remote) return;
  const policy = policyFor(model.info, 'task', settings);
  const { system, tools } =
    policy.dialect === 'native'
      ? nativeDialect(policy, toolbox.offered(policy, new WorkingSet()), toolbox)
      : { system: teachingFor(policy).system(policy.route), tools: [] };
  await model.chat({
    messages: [
      { role: 'system', content: system },
      { role: 'user', content: '.' },
    ],
    tools,
    maxTokens: 1,
    think: settings.think && model.info.thinking,
    signal,
    onProgress: () => {},
  });
}
