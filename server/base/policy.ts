import type { Mechanism, Settings } from '../../shared/settings.ts';
import { type DialectName, measuredDialect } from './measured.ts';

/** What a turn is for. Only `task` can change anything. */
export type Route = 'task' | 'question' | 'plan' | 'review';

/** Between the 3B class (up to 3.2B) and the 4B class (from 3.8B). */
const TINY_BELOW = 3.5e9;

/** The mechanisms that do not depend on the model. */
export interface Switches {
  workingSet: boolean;
  repeats: boolean;
  openingFiles: boolean;
  projectMap: boolean;
  lookupHints: boolean;
  commandRepair: boolean;
  textCalls: boolean;
  argumentRepair: boolean;
  looseEdits: boolean;
  watchdog: boolean;
  checklist: boolean;
  compaction: boolean;
  autoCheck: boolean;
  earlyFinish: boolean;
  cutChatter: boolean;
  freshAttempt: boolean;
  lineRepair: boolean;
  warmUp: boolean;
  prefill: boolean;
  speculation: boolean;
  savedPrefix: boolean;
  coverage: boolean;
  smallChanges: boolean;
}

/** How much Handrail does for one model on one route. */
export interface Policy extends Switches {
  route: Route;
  writable: boolean;
  dialect: DialectName;
  /** The model recites every form that it is taught, so each prompt ends with the one thing to do next. */
  cued: boolean;
  /** The model has native tools, and often describes a change instead of calling one. */
  narrates: boolean;
  /** The model rarely looks things up, so its files are chosen for it. */
  guessesFiles: boolean;
  /** The check runs before the first prompt of every change, or only where the request is about it. */
  checksFirst: 'always' | 'when-asked' | 'never';
  /** Handrail leads the repair of a failing check. */
  repairs: boolean;
  /** Rounds that try a change again and leave the check failing, before a run is given up. */
  patience: number;
  /** The most that the first prompt's files, or one reply's results, may take. */
  shareTokens: number;
  replyTokens: number;
  checkCharacters: number;
}

/** What each mechanism builds on. Switching one off also switches off those that need it. */
export const NEEDS: Readonly<Partial<Record<Mechanism, readonly Mechanism[]>>> = {
  coverage: ['baseline-check'],
  repair: ['baseline-check', 'opening-files', 'tiny-profile'],
  'early-finish': ['baseline-check', 'tiny-profile'],
  'fresh-attempt': ['repair'],
  'small-changes': ['repair'],
  'line-repair': ['repair'],
};

function switchboard({ disable }: Pick<Settings, 'disable'>): (mechanism: Mechanism) => boolean {
  const on = (mechanism: Mechanism): boolean => !disable.includes(mechanism) && (NEEDS[mechanism] ?? []).every(on);
  return on;
}

/** The other mechanisms that go off with `mechanism`. */
export function dependentsOf(mechanism: Mechanism): Mechanism[] {
  const on = switchboard({ disable: [mechanism] });
  return (Object.keys(NEEDS) as Mechanism[]).filter((other) => other !== mechanism && !on(other));
}

export function switchesOf(settings: Pick<Settings, 'disable'>): Switches {
  const on = switchboard(settings);
  return {
    workingSet: on('working-set'),
    repeats: on('repeats'),
    openingFiles: on('opening-files'),
    projectMap: on('project-map'),
    lookupHints: on('lookup-hints'),
    commandRepair: on('command-repair'),
    textCalls: on('text-calls'),
    argumentRepair: on('argument-repair'),
    looseEdits: on('loose-edits'),
    watchdog: on('watchdog'),
    checklist: on('checklist'),
    compaction: on('compaction'),
    autoCheck: on('auto-check'),
    earlyFinish: on('early-finish'),
    cutChatter: on('cut-chatter'),
    freshAttempt: on('fresh-attempt'),
    lineRepair: on('line-repair'),
    warmUp: on('warm-up'),
    prefill: on('prefill'),
    speculation: on('speculation'),
    savedPrefix: on('saved-prefix'),
    coverage: on('coverage'),
    smallChanges: on('small-changes'),
  };
}

/** The only reader of a model's size and of the `disable` setting. */
export function policyFor(
  { name, parameters, tools }: { name?: string; parameters?: number; tools: boolean },
  route: Route,
  settings: Pick<Settings, 'dialect' | 'disable'>,
): Policy {
  const on = switchboard(settings);
  const small = parameters !== undefined && parameters < TINY_BELOW;
  const usual = (): DialectName => (tools && ((name && measuredDialect(name)) || (!small && 'native'))) || 'text';
  const dialect = settings.dialect === 'auto' ? usual() : settings.dialect;
  const guided = small && on('tiny-profile');
  const tiny = guided && dialect === 'text';
  return {
    ...switchesOf(settings),
    route,
    writable: route === 'task',
    dialect,
    cued: tiny,
    narrates: guided && dialect === 'native' && route === 'task',
    guessesFiles: guided,
    checksFirst: route !== 'task' || !on('baseline-check') ? 'never' : guided ? 'always' : 'when-asked',
    repairs: tiny && on('repair'),
    patience: tiny ? 6 : 16,
    shareTokens: tiny ? 2500 : 6000,
    replyTokens: tiny ? 3072 : 16_384,
    checkCharacters: tiny ? 700 : 3000,
  };
}
