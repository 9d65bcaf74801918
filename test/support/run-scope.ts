import { vi } from 'vitest';
import { NO_EDITOR } from '../../server/base/editor.ts';
import { policyFor } from '../../server/base/policy.ts';
import { WorkingSet } from '../../server/base/working-set.ts';
import { readBrief } from '../../server/intent/brief.ts';
import { Settings } from '../../shared/settings.ts';

/** A `Run` for tests that stay in this process. It approves everything unless `approve` is given. */
export function runScope(
  project,
  { settings = {}, request = 'Fix the bug', asks, tiny, route = 'task', ...overrides } = {},
) {
  vi.stubEnv('XDG_DATA_HOME', project.env.XDG_DATA_HOME);
  const parsed = Settings.parse(settings);
  const workingSet = new WorkingSet();
  const events = [];
  const emit = (event) => {
    events.push(event);
    workingSet.apply(event);
  };
  return {
    id: `run-${process.hrtime.bigint()}`,
    root: project.root,
    request,
    brief: { ...readBrief(request), change: true, testChanges: false, fixCheck: false, wantsAnswer: false, ...asks },
    policy: policyFor({ parameters: tiny ? 1e9 : 4e9, tools: !tiny }, route, parsed),
    denials: [],
    settings: parsed,
    editor: NO_EDITOR,
    signal: new AbortController().signal,
    workingSet,
    events,
    emit,
    guard: (name, detail) => emit({ type: 'guard', name, detail }),
    approve: async () => ({ always: false }),
    ...overrides,
  };
}
