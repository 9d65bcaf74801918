import { join, posix } from 'node:path';
import { escaped } from '../../base/regex.ts';
import { findProgram, WINDOWS } from '../../base/shell.ts';
import { tracePython } from '../coverage/python.ts';
import { snake, type WriteExample } from '../examples.ts';
import type { Language } from '../language.ts';
import { type Ecosystem, near, type Place } from '../packages.ts';
import { DOCTEST } from '../runners/doctest.ts';
import { PYTEST } from '../runners/pytest.ts';
import { UNITTEST } from '../runners/unittest.ts';
import type { Folder } from '../toolchains/folder.ts';
import { PYTHON as TOOLCHAIN } from '../toolchains/python.ts';
import { localProgram, type Tools, withArguments } from '../tools.ts';

/** Whether a Python project sets up `tool`, in a file of its own or in a shared one. */
function configures(folder: Folder, tool: string): boolean {
  const shared = ['pyproject.toml', 'setup.cfg', 'tox.ini'].map((name) => folder.read(name)).join('\n');
  const own = [`.${tool}`, `${tool}.ini`, `.${tool}.ini`, `${tool}.toml`, `.${tool}.toml`, `${tool}config.json`];
  return folder.has(...own) || new RegExp(`^\\[(?:tool\\.)?${tool}[\\].]`, 'm').test(shared);
}

/** The command of a tool that the project sets up, and that is installed. */
function tool(folder: Folder, name: string, args = ''): string | undefined {
  return withArguments(configures(folder, name) && (localProgram(folder, name) ?? (findProgram(name) && name)), args);
}

function statics(folder: Folder): Tools {
  const listsFiles = /^(?:files|packages) *=/m.test(
    `${folder.read('mypy.ini')}\n${folder.read('pyproject.toml')?.split('[tool.mypy]')[1]?.split('\n[')[0]}`,
  );
  return {
    types: tool(folder, 'mypy', listsFiles ? '' : '.') ?? tool(folder, 'pyright'),
    lint: tool(folder, 'ruff', 'check --no-fix --output-format concise') ?? tool(folder, 'flake8'),
  };
}

const example: WriteExample = ({ call, expected, wrong, uses, sibling, folder }, name) => {
  const moduleOf = (path: string): string =>
    folder
      .to(path)
      .replace(/^src\/|(?:\/__init__)?\.py$/g, '')
      .replaceAll('/', '.');
  const imports = uses.map((use) => `from ${moduleOf(use.file.path)} import ${use.name}\n`).join('');
  const statement = expected
    ? `self.assertEqual(${call}, ${expected})`
    : wrong
      ? `self.assertNotEqual(${call}, ${wrong})`
      : call;
  return {
    path: posix.join(sibling ? posix.dirname(sibling.path) : folder.path, `test_${snake(name)}_reported.py`),
    text: `import unittest\n\n${imports}\n\nclass Reported(unittest.TestCase):\n    def test_${snake(name)}(self):\n        ${statement}\n`,
  };
};

const pythonOf = (place: Place): string | undefined =>
  ['.venv', 'venv'].flatMap((name) => near(place, `${name}/${WINDOWS ? 'Scripts/python.exe' : 'bin/python'}`) ?? [])[0];

/** Python's clauses in npm's notation. What has no counterpart there is left out. */
function pythonRange(clauses: string): string {
  return [...clauses.matchAll(/(==|~=|[<>]=?|\^)\s*(\d+(?:\.\d+){0,2})(\.\*)?/g)]
    .map(([, operator, version = '', any]) => {
      const parts = version.split('.');
      if (operator === '~=') return `>=${version} ${parts.slice(0, -1).join('.')}.x`;
      return any || operator === '^'
        ? `${any ? '' : '^'}${version}`
        : `${operator === '==' ? '' : operator}${[...parts, 0, 0].slice(0, 3).join('.')}`;
    })
    .join(' ');
}

const VERSION_OF =
  'import sys,importlib.metadata as m\ntry: print(m.version(sys.argv[1]))\nexcept m.PackageNotFoundError: print("none")';

const packages: Ecosystem = {
  manifest: /^(?:requirements[\w.-]*\.(?:txt|in)|pyproject\.toml|setup\.(?:py|cfg))$/,
  dependencies(text) {
    const requirements = text.matchAll(
      /(?:^[ \t]*|["'])([a-z][\w.-]*)(?:\[[^\]\n]*\])? ?((?:[=~<>!]=|[<>])[^;#"'\n]*)(;?)/gim,
    );
    const poetry = text.matchAll(/^([a-z][\w.-]*) = "((?:\^|[<>=]=?)\d[^"]*)"()/gim);
    return [...requirements, ...poetry]
      .filter(([, name = '']) => !/python/i.test(name) || /^python[-_](?!version|requires|full)/i.test(name))
      .map(([, name = '', clauses = '', marker]) => ({ name, range: pythonRange(clauses), optional: !!marker }));
  },
  async installed(name, place) {
    const own = pythonOf(place);
    // These keep their environment where only they can find it.
    if (!own && ['poetry.lock', 'Pipfile', 'pdm.lock'].some((lock) => near(place, lock))) return undefined;
    const python = own ? join(place.root, own) : (findProgram('python3') ?? findProgram('python'));
    const version = python && (await place.outputOf([python, '-c', VERSION_OF, name]))?.trim();
    return version === 'none' ? null : version || undefined;
  },
  use: (name) =>
    `^\\s*(?:from|import) (?:py)?${escaped(
      name
        .toLowerCase()
        .replace(/^py(?:thon-)?/, '')
        .replaceAll('-', '_'),
    )}\\b`,
  install(name, version, place) {
    const wanted = version ? `"${name}==${version}${version.split('.').length < 3 ? '.*' : ''}"` : `--upgrade ${name}`;
    if (near(place, 'uv.lock')) return `uv add ${wanted}`;
    if (near(place, 'poetry.lock')) return `poetry add ${version ? wanted : `${name}@latest`}`;
    const own = pythonOf(place);
    return `${own ? posix.relative(place.folder, own) : 'python3'} -m pip install ${wanted}`;
  },
};

export const PYTHON: Language = {
  name: 'Python',
  grammars: ['python'],
  runtime: { programs: ['python3', 'python'], files: /\.py$|pyproject\.toml$|requirements\.txt$/, usual: true },
  programs: {
    test: 'pytest|unittest|doctest|tox|python manage\\.py test',
    build: 'mypy|pyright|py_compile|compileall',
    types: 'mypy|pyright',
    lint: 'ruff|flake8|pylint',
  },
  caches: { variables: ['PIP_CACHE_DIR', 'UV_CACHE_DIR'] },
  rehearsal: {
    files: ['pyproject.toml', 'requirements.txt'],
    program: 'python3',
    use: 'python3 -c "import tempfile; tempfile.mkdtemp()"',
  },
  libraries: ['site-packages', 'lib/python[\\d.]*'],
  toolchains: [TOOLCHAIN],
  runners: [PYTEST, UNITTEST, DOCTEST],
  statics: {
    files: /\.pyi?$/,
    manifests: ['pyproject.toml', 'setup.cfg', 'setup.py', 'tox.ini', 'mypy.ini', 'ruff.toml', '.ruff.toml', '.flake8'],
    find: statics,
  },
  formatter: {
    files: /\.pyi?$/,
    command: (folder, name) =>
      tool(folder, 'black', `-q --stdin-filename ${name} -`) ?? tool(folder, 'ruff', `format --stdin-filename ${name}`),
  },
  probes: {
    fail: (head, tail, live) => `assert ${live ? 'not ' : ''}__name__, "${head}" + "${tail}"`,
    wrong: () => ['return None', 'return object()'],
    scripted: true,
  },
  coverage: tracePython,
  example,
  served: {
    ids: { '.py': 'python', '.pyi': 'python' },
    servers: [
      { program: 'pyright-langserver', args: ['--stdio'] },
      { program: 'jedi-language-server', args: [], options: { diagnostics: { enable: false } } },
    ],
  },
  packages,
};
