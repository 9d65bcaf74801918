import { posix } from 'node:path';
import { nameOf, stemOf } from '../../base/relative.ts';
import type { Wordless } from '../../base/run.ts';
import { isSource } from '../../code/grammars.ts';
import { readSmall } from '../../code/manifests.ts';
import { Modules } from '../../code/modules.ts';
import { testedFiles } from '../../code/tested-files.ts';
import { isCheckConfig } from '../../code/tests/config.ts';
import { conventionsOf } from '../../code/tests/conventions.ts';
import { holdsTests } from '../../code/tests/expectations.ts';
import { declaresTests, isFixture, isTestFile, isTestSupport } from '../../code/tests/test-files.ts';
import type { TestResult } from '../../languages/runners/result.ts';
import { listFiles } from '../../project/search/list.ts';
import { scriptsOf } from '../checks/check-scripts.ts';
import type { Check } from '../checks/plan.ts';
import type { Work } from '../work.ts';

/** Files read to learn who uses a data file. */
const MAX_READS = 3000;
const DATA = /\.(?:json[l5]?|ya?ml|[ct]sv|txt|xml|out|dat)$/;

/** What a file is to the tests. `data`: they read it, and the product does not. */
export type Side = 'test' | 'data' | 'config' | 'support' | 'product';

/** Tells the files that judge the code from the code. */
export class TestSide {
  private readonly scripts = new Set<string>();
  private readonly collected = new Set<string>();
  private readonly followed = new Set<Check>();
  private readonly data = new Map<string, boolean>();

  constructor(
    private readonly run: Wordless,
    private readonly work: Work,
  ) {}

  /** Learns which files `check` runs. The first time counts, since a run may change that. */
  async follow(check: Check | undefined): Promise<void> {
    if (!check || this.followed.has(check)) return;
    this.followed.add(check);
    for (const path of await scriptsOf(this.run, this.work, check)) this.scripts.add(path);
  }

  /** A file in which a runner has found tests is one, whatever its name. */
  learn(tests: readonly TestResult[]): void {
    for (const { file, unloaded, name } of tests) if (file && !unloaded && name !== file) this.collected.add(file);
  }

  async of(path: string): Promise<Side> {
    if (isTestSupport(path)) return 'support';
    if (isCheckConfig(path)) return 'config';
    if (this.scripts.has(path)) return 'test';
    const text = this.work.original(path, true) ?? readSmall(this.run.root, path) ?? '';
    // Doctests and some languages' unit tests stand in the product's own files.
    if (this.collected.has(path) && isSource(path) && !conventionsOf(path).units && holdsTests(text)) return 'test';
    if (declaresTests(path)) return holdsTests(text) || !(await this.isUsedByProduct(path)) ? 'test' : 'product';
    return isTestFile(path) || isFixture(path) || (await this.isTestData(path)) ? 'data' : 'product';
  }

  /** Whether the check runs the examples in docstrings and documents. */
  async runsDoctests(check: Check | undefined): Promise<boolean> {
    const settings = ['pyproject.toml', 'pytest.ini', 'setup.cfg', 'tox.ini', 'Makefile'].map((name) =>
      readSmall(check?.folder ?? this.run.root, name),
    );
    const tests = [
      ...this.scripts,
      ...(await listFiles(this.run.root, this.run.signal)).filter(isTestFile).slice(0, MAX_READS),
    ];
    return (
      [check?.command, ...settings].some((text) => text?.includes('doctest')) ||
      tests.some((path) => readSmall(this.run.root, path)?.includes('doctest'))
    );
  }

  /** For a file that is only named like a test: outside a folder of tests, or imported by the product, it is the product's. */
  private async isUsedByProduct(path: string): Promise<boolean> {
    const { root, signal } = this.run;
    const paths = await listFiles(root, signal);
    const modules = new Modules(paths);
    for (const user of paths.filter((one) => isSource(one) && one !== path).slice(0, MAX_READS)) {
      const text = readSmall(root, user) ?? '';
      if (!text.includes(stemOf(path)) || !(await modules.importedBy(user, text)).includes(path)) continue;
      if (!isTestFile(user) || !isTestFile(posix.join(posix.dirname(path), '-'))) return true;
    }
    return false;
  }

  /** Whether the project had tests before the work. */
  async hadTests(): Promise<boolean> {
    const paths = [...this.scripts, ...(await listFiles(this.run.root, this.run.signal))];
    return paths.some(
      (path) => (this.scripts.has(path) || declaresTests(path)) && this.work.original(path, true) !== null,
    );
  }

  private async isTestData(path: string): Promise<boolean> {
    if (!DATA.test(path)) return false;
    const { root, signal } = this.run;
    if (!this.data.has(path)) {
      const paths = await listFiles(root, signal);
      const mentions = (user: string): boolean => readSmall(root, user)?.includes(nameOf(path)) ?? false;
      const tests = paths
        .filter((one) => this.scripts.has(one) || declaresTests(one))
        .slice(0, MAX_READS)
        .filter(mentions);
      // A test that uses no code is a test of the data.
      const tested = await Promise.all(
        tests.map((test) => testedFiles({ path: test, text: readSmall(root, test) ?? '' }, paths)),
      );
      const sources = paths.filter((one) => isSource(one) && !isTestFile(one) && !this.scripts.has(one));
      this.data.set(path, tested.flat().length > 0 && !sources.slice(0, MAX_READS).some(mentions));
    }
    return this.data.get(path) ?? false;
  }
}
