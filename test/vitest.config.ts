import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const project = (name, include, options = {}) => ({
  test: { name, include, testTimeout: 120_000, hookTimeout: 120_000, unstubEnvs: true, ...options },
});

/** Other files share their process and its modules, which are then loaded once. These replace a module. */
const MOCKING = ['discovery', 'no-loss', 'undo-property'].map((name) => `test/unit/${name}.test.ts`);

export default defineConfig({
  root: fileURLToPath(new URL('..', import.meta.url)),
  test: {
    // One more than the cores, since a test mostly waits for the programs that it starts.
    maxWorkers: availableParallelism() + 1,
    projects: [
      project('core', ['test/{unit,process}/**/*.test.ts'], {
        globalSetup: 'test/support/machine.ts',
        isolate: false,
        exclude: MOCKING,
      }),
      project('core:mocking', MOCKING),
      project('editors', ['test/editors/**/*.test.ts'], { testTimeout: 300_000, fileParallelism: false }),
      project('families', ['test/families/**/*.test.ts'], { testTimeout: 600_000, fileParallelism: false }),
      project('package', ['test/package/**/*.test.ts'], { testTimeout: 600_000, hookTimeout: 600_000 }),
    ],
  },
});
