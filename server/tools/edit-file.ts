import { missingFile } from '../workspace/edits/guards.ts';
import { replaceOnce } from '../workspace/edits/replace.ts';
import { changeResult, PATH } from './file-change.ts';
import type { Tool } from './tool.ts';

export const editFile: Tool<{ path: string; old: string; new: string }> = {
  name: 'edit_file',
  description: 'Replace text that occurs once in a file.',
  parameters: {
    path: PATH,
    old: {
      type: 'string',
      synonyms: [
        'old_string',
        'oldString',
        'old_str',
        'old_text',
        'oldText',
        'old_content',
        'old_code',
        'search',
        'find',
        'original',
        'before',
      ],
    },
    new: {
      type: 'string',
      synonyms: [
        'new_string',
        'newString',
        'new_str',
        'new_text',
        'newText',
        'new_content',
        'new_code',
        'replace',
        'replacement',
        'after',
      ],
    },
  },
  example: { path: 'src/app.js', old: 'limit = 10', new: 'limit = 20' },
  readOnly: false,
  async run(args, { run, files, budget }) {
    const changed = await files.change(
      args.path,
      async (file) => {
        if (file) return replaceOnce(run, file, args.old, args.new);
        if (args.old === '') return args.new;
        throw await missingFile(run, args.path);
      },
      { budget },
    );
    return changeResult(changed);
  },
};
