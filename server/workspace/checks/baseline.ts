import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Run } from '../../base/run.ts';
import { listFiles } from '../discovery/list.ts';
import type { Files } from '../files.ts';
import { grammarFor } from '../grammars.ts';
import { isCheckConfig } from './config.ts';
import { readScripts, readSmall } from './project.ts';
import { isTestFile } from './test-files.ts';
import { weakening } from './weakening.ts';

const MAX_FILES = 3000;
const MAX_CHARS = 16 * 1024 * 1024;

/** The tests and the check's definition as they were before the run touched them. */
export class Baseline {
  private readonly texts = new Map<string, string>();
  /** The check's command and the scripts it may run. */
  private definition = '';
  private hadTests = false;
  private taken = false;
  private unseenChanges = false;

  constructor(
    private readonly run: Run,
    private readonly files: Files,
  ) {}

  /** Called before the first command that could change a file. Edits keep their own originals. */
  async take(check: string | undefined): Promise<void> {
    const { run } = this;
    if (this.taken || run.asks.testChanges) return;
    this.taken = true;
    this.definition = [check, ...readScripts(run.root).values()].join(' ');
    const paths = new Set([...run.workingSet.changed.keys(), '.npmrc', ...(await listFiles(run.root, run.signal))]);
    // Configuration first, and Rust sources last, in case the bounds are reached.
    const rank = (path: string): number => (isCheckConfig(path) ? 0 : path.endsWith('.rs') ? 2 : 1);
    const relevant = [...paths].filter((path) => this.guards(path)).sort((a, b) => rank(a) - rank(b));
    let size = 0;
    for (const path of relevant) {
      const edited = this.files.original(path);
      if (edited === null) continue;
      this.hadTests ||= !isCheckConfig(path);
      const text = edited ?? (this.texts.size < MAX_FILES && size < MAX_CHARS ? readSmall(run.root, path) : undefined);
      if (text === undefined) continue;
      this.texts.set(path, text);
      size += text.length;
    }
  }

  /** A background process can change a test at any time, with no event to say so. */
  expectUnseenChanges(): void {
    this.unseenChanges = true;
  }

  /** How the run has weakened the tests, unless it was asked to change them. */
  async weakened(): Promise<string | undefined> {
    const { asks, root, workingSet } = this.run;
    if (asks.testChanges) return undefined;
    // A test may rewrite its own data files.
    const others = [...workingSet.commandChanges, ...(this.unseenChanges ? this.texts.keys() : [])];
    const suspects = others.filter((path) => grammarFor(path) || isCheckConfig(path) || path.endsWith('.snap'));
    for (const path of new Set([...workingSet.changed.keys(), ...suspects])) {
      if (!this.guards(path)) continue;
      const created = workingSet.changed.get(path) === 'created';
      const newConfig = created && this.hadTests && isCheckConfig(path) ? '' : undefined;
      const before = this.texts.get(path) ?? (created ? newConfig : this.files.original(path));
      const after = existsSync(join(root, path)) ? await this.current(path) : null;
      if (typeof before !== 'string' || after === undefined) continue;
      const reason = weakening(path, before, after, this.isCheckScript(path));
      if (reason) return reason;
    }
    return undefined;
  }

  /** Read as the original was: an edit's is decoded, and a snapshot is not. */
  private async current(path: string): Promise<string | undefined> {
    const decoded = this.files.original(path) === this.texts.get(path) || !this.texts.has(path);
    const file = decoded ? await this.files.read(path).catch(() => undefined) : undefined;
    return file?.text ?? readSmall(this.run.root, path);
  }

  private isCheckScript(path: string): boolean {
    return (
      /(?:^|[/_.-])(?:check|verify|validate|(?:run_?)?tests?|ci)s?(?:[_-]\w+)?\.\w+$/i.test(path) &&
      this.definition.includes(path)
    );
  }

  private guards(path: string): boolean {
    return isTestFile(path) || isCheckConfig(path) || path.endsWith('.rs') || this.isCheckScript(path);
  }
}
