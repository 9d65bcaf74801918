import { nativeDialect } from '../dialects/native.ts';
import { profileOf } from '../dialects/profile.ts';
import { systemFor } from '../dialects/text-prompts.ts';
import { connect } from '../models/connect.ts';
import type { Loaded } from '../settings/load.ts';
import { offeredTools } from '../tools/toolbox.ts';

/** Loads a local model and has it read the start that every task shares, while the user is still typing. */
export async function warmUp({ settings }: Loaded, signal: AbortSignal): Promise<void> {
  if (settings.disable.includes('warm-up')) return;
  const model = await connect({ settings, signal, localOnly: true });
  if (model.info.remote) return;
  const { dialect, tiny } = profileOf(model.info, settings);
  const { system, tools } =
    dialect === 'native'
      ? nativeDialect('task', offeredTools(true), false)
      : { system: systemFor('task', tiny), tools: [] };
  await model.chat({
    messages: [
      { role: 'system', content: system },
      { role: 'user', content: '.' },
    ],
    tools,
    maxTokens: 1,
    temperature: settings.temperature,
    think: settings.think && model.info.thinking,
    signal,
    onProgress: () => {},
  });
}
