import { posix } from 'node:path';
import { listed, plain } from '../../../shared/text.ts';
import { isGenerated } from '../../agent/context/changes.ts';
import type { Section } from '../../agent/context/functions.ts';
import type { Session } from '../../agent/session.ts';
import { runCommand } from '../../agent/tools/run-command.ts';
import type { Workplace } from '../../agent/tools/tool.ts';
import { shorten } from '../../base/output.ts';
import type { Run } from '../../base/run.ts';
import { isSource } from '../../code/grammars.ts';
import { readSmall } from '../../code/manifests.ts';
import { ecosystemOf } from '../../languages/languages.ts';
import type { Ecosystem, Place } from '../../languages/packages.ts';
import { settles } from '../../project/commands/job.ts';
import { noteGlimpses } from '../../project/search/glimpses.ts';
import { listFiles } from '../../project/search/list.ts';
import { searchText } from '../../project/search/search.ts';
import type { Finding } from '../../proof/finding.ts';
import type { Validator } from '../../proof/validator.ts';
import { carryOut } from '../carry-out.ts';
import { ordinary } from '../task.ts';
import type { Workflow } from '../workflow.ts';
import { directly } from './support/directly.ts';
import { openingOf, said } from './support/opening.ts';
import { plainly } from './support/words.ts';

const ASKS =
  /^\/?(?:upgrade|update|bump|downgrade) (?:(?:the|our|my|package|dependency) )*[`'"]?(@?[\w./-]*\w)[`'"]?(.*)/is;
const VERSION = /^(?:@| v?)(\d+(?:\.\d+){0,2})|\bto (?:version )?[v^~]?(\d+(?:\.\d+){0,2})/i;
const MOST_USES = 10;
const WAIT_MS = 20_000;

/** A package that the request names, in one manifest. */
interface Wanted {
  name: string;
  version?: string;
  manifest: string;
  ecosystem: Ecosystem;
}

const wantedBy = new WeakMap<Run, Wanted[]>();

function placeOf({ run, commands }: Workplace, manifest: string): Place {
  return {
    root: run.root,
    folder: posix.dirname(manifest),
    async outputOf(argv) {
      const job = await commands.helper(argv, { ask: false });
      if (!job?.stdout) return undefined;
      const said = job.stdout.toArray().catch(() => []);
      await settles(job.exited, WAIT_MS);
      await job.end();
      return (await said).join('');
    },
  };
}

async function readWanted(root: string, text: string): Promise<Wanted[]> {
  const [, given = '', rest = ''] = ASKS.exec(plainly(text)) ?? [];
  if (!given) return [];
  const [, first, version = first] = VERSION.exec(rest) ?? [];
  const isMeant = ({ name }: { name: string }): boolean =>
    name.toLowerCase() === given.toLowerCase() || (name.includes('.') && name.endsWith(`/${given}`));
  return (await listFiles(root)).flatMap((manifest) => {
    const ecosystem = ecosystemOf(manifest);
    const found = ecosystem?.dependencies(readSmall(root, manifest) ?? '').find(isMeant);
    return ecosystem && found ? { name: found.name, version, manifest, ecosystem } : [];
  });
}

async function opening(
  session: Session,
  all: readonly Wanted[],
  { name, version, manifest, ecosystem }: Wanted,
): Promise<Section> {
  const { run, bench } = session;
  const { root, editor, signal } = run;
  const place = placeOf(bench, manifest);
  const search = async (query: string, within?: string): ReturnType<typeof searchText> =>
    searchText(root, query, { max: 500, editor, signal, within, literal: !!within });
  const entries = (await Promise.all(all.slice(0, 8).map((one) => search(name, one.manifest)))).flatMap(({ matches }) =>
    matches.slice(0, 3),
  );
  const uses = (await search(ecosystem.use(name))).matches.filter(({ path }) => isSource(path));
  // Most files import a package in the same words.
  const forms = uses.filter(({ text }, i) => uses.findIndex((other) => other.text === text) === i).slice(0, MOST_USES);
  const others = [...new Set(uses.map(({ path }) => path))].filter((path) => !forms.some((one) => one.path === path));
  const shown = [...entries, ...forms];
  noteGlimpses(run, shown);
  const installed = await ecosystem.installed(name, place);
  const lines = [
    ...shown.map(({ path, line, text }) => `${path}:${line}: ${shorten(plain(text).trim(), 160)}`),
    uses.length === 0 && `No source file imports ${name}.`,
    others.length > 0 && `Also used in ${listed(others, 3)}.`,
    installed && `Installed: ${installed}.`,
    `To install, run${place.folder === '.' ? '' : ` in ${place.folder}`}: ${ecosystem.install(name, version, place)}`,
  ];
  return openingOf(session, [said(lines.filter(Boolean).join('\n'))], [manifest]);
}

/** What a run has asked of a manifest, and the version that the user asked for, is what is installed. */
export function versionsInstalled(bench: Workplace): Validator {
  return {
    async find({ files }) {
      const demands = (wantedBy.get(bench.run) ?? []).map(({ version, ...wanted }) => ({ ...wanted, range: version }));
      for (const { path: manifest, before, after } of files) {
        const ecosystem = ecosystemOf(manifest);
        const old = new Set(ecosystem?.dependencies(before ?? '').map(({ name, range }) => `${name} ${range}`));
        for (const { name, range, optional } of ecosystem?.dependencies(after ?? '') ?? [])
          if (ecosystem && !optional && !old.has(`${name} ${range}`))
            demands.push({ name, range, manifest, ecosystem });
      }
      if (demands.length === 0) return [];
      const { coerce, satisfies, validRange } = (await import('semver')).default;
      const findings: Finding[] = [];
      for (const { name, range, manifest: path, ecosystem } of demands) {
        if (!range || !validRange(range)) continue;
        const version = await ecosystem.installed(name, placeOf(bench, path));
        const number = version && coerce(version, { includePrerelease: true });
        if (number && satisfies(number, range, { includePrerelease: true })) continue;
        const details = [
          `${name} ${version ? `is installed as ${version}, not ${range}` : `${range} is not ${version === null ? '' : 'known to be '}installed`}`,
        ];
        // With the old version in place, the tests have passed on the wrong one.
        findings.push({ kind: version ? 'fault' : 'gap', code: 'not-installed', about: { path }, details });
      }
      return findings;
    },
    words: {
      'not-installed': (findings) => `${listed([...new Set(findings.flatMap(({ details = [] }) => details))], 4)}.`,
    },
  };
}

/** Where no code had to change, the installed version and the checks say all that a reviewer could. */
const onlyManifests: Validator = {
  find: async ({ paths }) =>
    paths.every((path) => ecosystemOf(path) || isGenerated(path)) ? [{ kind: 'proof', code: 'needs-no-review' }] : [],
};

/** Moves a package to another version, and the code with it. */
export const upgrade: Workflow = {
  name: 'upgrade',
  route: 'task',
  fits: async ({ root, text }) => (await readWanted(root, text)).length > 0,
  goal: (usual) => ({
    ...usual,
    // "Fix whatever breaks" does not say that anything is broken yet.
    fix: false,
    mends: undefined,
    // A test may follow the package's new interface, as long as it asserts the same.
    mayChangeTests: (loss) => (loss.kind === 'data' ? 'yes' : usual.mayChangeTests(loss)),
  }),
  validators: () => [onlyManifests],
  run: (turn) =>
    turn.work(async (bench) => {
      const all = await readWanted(bench.run.root, bench.run.request);
      const [first] = all;
      if (!first) return ordinary(bench, turn);
      wantedBy.set(bench.run, all);
      const place = placeOf(bench, first.manifest);
      const install = { command: first.ecosystem.install(first.name, first.version, place), cwd: place.folder };
      const specialist = bench.run.policy.onlyWrites ? directly(runCommand, install) : undefined;
      return carryOut(bench, turn, {
        checkFirst: false,
        specialist,
        opening: (session) => opening(session, all, first),
      });
    }),
};
