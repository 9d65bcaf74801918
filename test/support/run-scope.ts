import { vi } from 'vitest';
import { NO_EDITOR } from '../../server/base/editor.ts';
import { WorkingSet } from '../../server/base/working-set.ts';
import { Settings } from '../../shared/settings.ts';

/** A `Run` for tests that stay in this process. It approves everything unless `approve` is given. */
export function runScope(project, { settings = {}, ...overrides } = {}) {
  vi.stubEnv('XDG_DATA_HOME', project.env.XDG_DATA_HOME);
  const parsed = Settings.parse(settings);
  const workingSet = new WorkingSet();
  const events = [];
  return {
    id: `run-${process.hrtime.bigint()}`,
    root: project.root,
    request: 'Fix the bug',
    asks: { change: true, testChanges: false, fixCheck: false },
    settings: parsed,
    editor: NO_EDITOR,
    signal: new AbortController().signal,
    workingSet,
    events,
    emit(event) {
      events.push(event);
      workingSet.apply(event);
    },
    enabled: (mechanism) => !parsed.disable.includes(mechanism),
    approve: async () => ({ always: false }),
    ...overrides,
  };
}
