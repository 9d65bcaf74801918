import type { Exit } from '../agent/exit.ts';
import type { Strategy } from '../agent/workbench.ts';
import type { Run } from '../base/run.ts';
import { Checker } from '../checks/checker.ts';
import { Commands } from '../commands/commands.ts';
import type { Launcher } from '../commands/launcher.ts';
import type { connect } from '../models/connect.ts';
import type { Model } from '../models/model.ts';
import { gitTools } from '../tools/read-git.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import { Files } from '../workspace/files.ts';
import type { Chosen, Extensions } from './extensions.ts';

/** The parts of a service that can be swapped. */
export interface Parts {
  connect: typeof connect;
  toolbox: Toolbox;
  launcher: Launcher;
  extensions: Extensions;
}

/** Sets up a workbench for `strategy`, and ends all that it started. */
export async function workWith(
  strategy: Strategy,
  run: Run,
  model: Model,
  parts: Parts,
  chosen: Chosen,
): Promise<Exit> {
  const files = new Files(run);
  const commands = new Commands(run, files, parts.launcher);
  const checker = new Checker(run, files, commands);
  try {
    await commands.ready();
    const own = parts.toolbox.with(gitTools(run));
    const toolbox = await parts.extensions.equip(run, own, chosen);
    return await strategy({ run, model, files, commands, checker, toolbox, connect: parts.connect });
  } finally {
    await commands.dispose();
    await files.dispose();
  }
}
