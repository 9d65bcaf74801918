import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

export const STAND_INS = join(import.meta.dirname, 'bin');

/** Each test's sandbox keeps its own additions to Go's cache, so with an empty one each would build the standard library. */
function warmGo() {
  const cwd = mkdtempSync(join(tmpdir(), 'handrail-go-'));
  writeFileSync(join(cwd, 'go.mod'), 'module warm\n\ngo 1.20\n');
  writeFileSync(join(cwd, 'a_test.go'), 'package warm\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n');
  for (const verb of ['test', 'vet']) spawnSync('go', [verb, './...'], { cwd });
  rmSync(cwd, { recursive: true });
}

/** The tests start thousands of short programs, so what this machine adds to each start is taken away. */
export function setup() {
  // Node parses that file whenever it starts, and no test leaves loopback.
  delete process.env.NODE_EXTRA_CA_CERTS;
  // A version manager's shim takes longer than Python does.
  const python = spawnSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).stdout?.trim();
  process.env.PATH = [STAND_INS, ...(python ? [dirname(python)] : []), process.env.PATH].join(delimiter);
  warmGo();
}
