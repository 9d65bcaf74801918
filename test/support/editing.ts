import { onTestFinished } from 'vitest';
import { deleteFile } from '../../server/tools/delete-file.ts';
import { editFile } from '../../server/tools/edit-file.ts';
import { writeFile } from '../../server/tools/write-file.ts';
import { Files } from '../../server/workspace/files.ts';
import { runScope } from './run-scope.ts';

/** A run's file tools, in this process. `see` shows the model files as they now stand. */
export function editing(project, overrides) {
  const run = runScope(project, overrides);
  const files = new Files(run);
  onTestFinished(() => files.dispose());
  const context = { run, files, budget: 4000 };
  return {
    run,
    files,
    async see(...paths) {
      for (const path of paths) {
        const file = await files.read(path);
        if (file) run.emit({ type: 'seen', kind: 'file', path: file.path, hash: file.hash });
        else run.workingSet.files.delete(path);
      }
    },
    edit: (path, old, replacement) => editFile.run({ path, old, new: replacement }, context),
    write: (path, content) => writeFile.run({ path, content }, context),
    remove: (path) => deleteFile.run({ path }, context),
  };
}
