import { listed } from '../../../shared/text.ts';
import type { Section } from '../../agent/context/functions.ts';
import type { Session } from '../../agent/session.ts';
import type { Workplace } from '../../agent/tools/tool.ts';
import type { Run } from '../../base/run.ts';
import { quoteAll } from '../../base/shell.ts';
import { showFile } from '../../project/files/show.ts';
import type { Finding } from '../../proof/finding.ts';
import type { Validator } from '../../proof/validator.ts';
import { carryOut } from '../carry-out.ts';
import { ordinary } from '../task.ts';
import type { Workflow } from '../workflow.ts';
import { conflictsIn, markerLine, showConflicts } from './support/conflicts.ts';
import { openingOf, said } from './support/opening.ts';
import { Repository } from './support/repository.ts';
import { argumentsOf } from './support/words.ts';

const ASKS =
  /con?fli[ck]?t|konflikt|конфликт|冲突|衝突|競合|コンフリクト|충돌|\b(?:finish|continue|complete|fix) (?:\w+ )?(?:merge|rebase|cherry-pick)\W*$/i;
const STEPS = { REBASE_HEAD: 'rebase', MERGE_HEAD: 'merge', CHERRY_PICK_HEAD: 'cherry-pick', REVERT_HEAD: 'revert' };

/** The files that were unmerged when a run of this job began. `git add` would take one off git's list, markers and all. */
const taken = new WeakMap<Run, string[]>();

async function opening(session: Session, repository: Repository, unmerged: Map<string, number[]>): Promise<Section> {
  const { run, bench, window } = session;
  const sections: Section[] = [];
  const later: string[] = [];
  let room = window.share * 0.7;
  for (const [path, stages] of unmerged) {
    const file = await bench.files.read(path).catch(() => undefined);
    if (!stages.includes(2) || !stages.includes(3)) {
      sections.push(
        said(`${path} was deleted or moved by ${stages.includes(2) ? 'their' : 'our'} side, and changed by the other.`),
      );
    } else if (!file) sections.push(said(`${path} cannot be shown. Leave it to the user.`));
    else if (conflictsIn(file.text).length > 0) {
      const whole = file.text.length <= run.policy.rewriteCharacters && showFile(file, { budget: window.share });
      const own = whole
        ? [{ text: whole.text, shown: [whole.shown] }]
        : await showConflicts(file, await repository.textAt(':1', path), window.share / 2);
      for (const section of own) {
        room -= section.text.length;
        if (room >= 0 || sections.length === 0) sections.push(section);
        else later.push(`${path}:${section.shown[0]?.lines?.join('-') ?? 1}`);
      }
    }
  }
  const rest = later.length > 0 ? `More conflicts, to read next: ${listed(later, 30)}. ` : '';
  return openingOf(session, [
    ...sections,
    said(`${rest}Replace each conflict, markers included, with text that keeps what both sides meant.`),
  ]);
}

/** Once a run has taken on a conflict, no unmerged file may keep a marker. */
export function noMarkerLeft({ run, files }: Workplace): Validator {
  return {
    async find({ paths }) {
      const unmerged = (await (await Repository.of(run))?.unmerged()) ?? new Map<string, number[]>();
      const own = taken.get(run) ?? [];
      if (own.length === 0 && !paths.some((path) => unmerged.has(path))) return [];
      const findings: Finding[] = [];
      for (const path of new Set([...own, ...unmerged.keys()])) {
        const file = await files.read(path).catch(() => undefined);
        const line = markerLine(file?.text ?? '');
        const stages = unmerged.get(path);
        const markerless = stages && (!file || !stages.includes(2) || !stages.includes(3));
        if (line) findings.push({ kind: 'fault', code: 'marker', about: { path, line } });
        else if (markerless && !paths.includes(path))
          findings.push({ kind: 'gap', code: 'undecided', about: { path } });
      }
      return findings;
    },
    words: {
      marker: (findings) =>
        `Conflict markers are left at ${listed(findings.map(({ about }) => `${about?.path}:${about?.line}`))}.`,
      undecided: (findings) => `No side has been chosen for ${listed(findings.map(({ about }) => about?.path ?? ''))}.`,
    },
  };
}

/** Undo covers files and not git's own state, so the last step is the user's. */
async function lastStep(repository: Repository): Promise<string | undefined> {
  const paths = [...(await repository.unmerged()).keys()];
  if (paths.length === 0) return undefined;
  const adding = `git add -- ${paths.length > 8 ? '.' : quoteAll(paths)}`;
  for (const [head, step] of Object.entries(STEPS))
    if (await repository.commitOf(head)) return `To finish: ${adding} && git ${step} --continue`;
  return `To finish: ${adding}`;
}

/** Resolves the conflicts of a merge, a rebase or a cherry-pick. */
export const merge: Workflow = {
  name: 'merge',
  route: 'task',
  fits: ({ text }) => ASKS.test(text),
  goal: (usual, run) => (taken.has(run) ? { ...usual, mends: undefined, fix: false, prose: true } : usual),
  run: (turn) =>
    turn.work(async (bench) => {
      const { run } = bench;
      const repository = await Repository.of(run);
      const unmerged = await repository?.unmerged();
      if (!repository || !unmerged?.size)
        return argumentsOf(run, 'merge') === ''
          ? { end: 'answered', answer: 'Git has no unmerged file here.' }
          : ordinary(bench, turn);
      taken.set(run, [...unmerged.keys()]);
      const exit = await carryOut(bench, turn, {
        checkFirst: false,
        opening: (session) => opening(session, repository, unmerged),
      });
      const resolved = exit.evidence?.findings.every(({ kind }) => kind !== 'fault') && exit.end === 'finished';
      return resolved ? { ...exit, why: [exit.why, await lastStep(repository)].filter(Boolean).join(' ') } : exit;
    }),
};
