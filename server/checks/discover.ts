import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, WINDOWS } from '../base/shell.ts';
import { isPlaceholder, makeRecipe, parseManifest, readMakefile, readScripts, readSmall } from '../code/manifests.ts';
import { isTestFile } from '../code/tests/test-files.ts';

const LOCK_FILES = { pnpm: 'pnpm-lock.yaml', yarn: 'yarn.lock', bun: 'bun.lock' };
const PYTHON_TEST = /^test.*\.py$|_test\.py$/;

function has(root: string, name: string): boolean {
  return existsSync(join(root, name));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function packageScript(root: string, names: string[]): string | undefined {
  const scripts = readScripts(root);
  const name = names.find((candidate) => !isPlaceholder(scripts.get(candidate) ?? ''));
  if (!name) return undefined;
  const declared = String(parseManifest(readSmall(root, 'package.json')).packageManager);
  const [manager = 'npm'] =
    Object.entries(LOCK_FILES).find(
      ([program, lock]) => (declared.startsWith(program) || has(root, lock)) && findProgram(program),
    ) ?? [];
  return name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
}

function pythonTests(root: string): string | undefined {
  const found = ['.', 'tests', 'test']
    .map((folder) => ({ folder, files: namesIn(join(root, folder)).filter((name) => PYTHON_TEST.test(name)) }))
    .find(({ files }) => files.length > 0);
  const configured =
    has(root, 'pytest.ini') ||
    has(root, 'conftest.py') ||
    has(root, 'tests/conftest.py') ||
    ['pyproject.toml', 'setup.cfg', 'tox.ini'].some((name) =>
      /^\[(?:tool[.:])?pytest/m.test(readSmall(root, name) ?? ''),
    );
  if (!found && !configured) return undefined;

  const inEnvironment = ['.venv', 'venv'].map((name) => join(name, WINDOWS ? 'Scripts/python.exe' : 'bin/python'));
  const python =
    inEnvironment.find((path) => has(root, path)) ?? (!WINDOWS && findProgram('python3') ? 'python3' : 'python');
  // `-m` puts the root on the import path, which a bare `pytest` does not.
  const pytest = `${python} -m pytest`;
  if (configured || !found) return pytest;
  const sources = found.files.slice(0, 20).map((name) => readSmall(root, join(found.folder, name)) ?? '');
  if (sources.some((source) => /^(?:import pytest|from pytest|(?:async )?def test)/m.test(source))) return pytest;
  if (!sources.some((source) => source.includes('unittest'))) {
    // A file of bare assertions is a program: pytest would find no tests in it.
    const script = found.folder === '.' && found.files.length === 1 && !/^class /m.test(sources[0] ?? '');
    return script && /^[\w.-]+$/.test(found.files.join()) ? `${python} ${found.files[0]}` : pytest;
  }
  const plain = found.folder === '.' || has(root, `${found.folder}/__init__.py`);
  const pattern = found.files.every((name) => name.startsWith('test')) ? '' : ' -p "*test*.py"';
  return `${python} -m unittest${plain && !pattern ? '' : ` discover -s ${found.folder}${pattern}`}`;
}

function nodeTests(root: string): string | undefined {
  const paths = ['.', 'test'].flatMap((folder) => namesIn(join(root, folder)).map((name) => `${folder}/${name}`));
  const tests = paths.filter((path) => /\.[cm]?js$/.test(path) && isTestFile(path)).slice(0, 20);
  return tests.some((path) => readSmall(root, path)?.includes('node:test')) ? 'node --test' : undefined;
}

function makeTarget(root: string): string | undefined {
  const makefile = readMakefile(root);
  const target = ['test', 'check', 'tests'].find((name) => makeRecipe(makefile, name));
  return target && `make ${target}`;
}

function buildTool(root: string): string | undefined {
  const wrapped = (wrapper: string, program: string): string =>
    has(root, wrapper) ? `${WINDOWS ? '' : './'}${wrapper} test` : `${program} test`;
  if (has(root, 'Cargo.toml')) return 'cargo test';
  if (has(root, 'go.mod')) return 'go test ./...';
  if (has(root, 'pom.xml')) return wrapped('mvnw', 'mvn');
  if (has(root, 'build.gradle') || has(root, 'build.gradle.kts')) return wrapped('gradlew', 'gradle');
  return undefined;
}

/** The command that checks the project at `root`. What the project spells out comes before what its layout implies. */
export function discoverCheck(root: string): string | undefined {
  return (
    packageScript(root, ['test']) ??
    makeTarget(root) ??
    buildTool(root) ??
    pythonTests(root) ??
    nodeTests(root) ??
    packageScript(root, ['test:unit', 'check', 'typecheck', 'build'])
  );
}
