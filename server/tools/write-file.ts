import { changeResult, PATH } from './file-change.ts';
import type { Tool } from './tool.ts';

export const writeFile: Tool<{ path: string; content: string }> = {
  name: 'write_file',
  description: 'Create a file, or replace all of it.',
  parameters: {
    path: PATH,
    content: {
      type: 'string',
      synonyms: [
        'contents',
        'text',
        'file_text',
        'file_content',
        'fileContent',
        'new_content',
        'code',
        'data',
        'body',
        'new',
      ],
    },
  },
  example: { path: 'notes.txt', content: 'Hello\n' },
  readOnly: false,
  async run({ path, content }, { files, budget }) {
    return changeResult(await files.change(path, () => content, { rewrite: true, budget }));
  },
};
