import { quote } from '../workspace/commands/shell.ts';
import type { Tool } from './tool.ts';

export const runCommand: Tool<{ command: string; cwd?: string; args?: string[] }> = {
  name: 'run_command',
  description: 'Run a shell command.',
  parameters: {
    command: { type: 'string', synonyms: ['cmd', 'command_line', 'script', 'shell', 'program'] },
    cwd: { type: 'string', optional: true, synonyms: ['dir', 'directory', 'workdir', 'working_directory', 'folder'] },
    args: { type: 'list', optional: true, hidden: true, synonyms: ['argv', 'arguments'] },
  },
  example: { command: 'npm test' },
  readOnly: false,
  async run({ command, cwd, args = [] }, { commands, budget }) {
    const ran = await commands.execute([command, ...args.map((arg) => quote(arg))].join(' '), { cwd, budget });
    const failed = ran.exitCode !== 0;
    return {
      parts: [{ text: ran.text, facts: failed ? ran.signature : undefined }],
      outcome: ran.outcome,
      output: ran.output,
      failed,
    };
  },
};
