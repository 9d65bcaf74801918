import type { Mechanism, Settings } from '../../shared/settings.ts';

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
  rewrite: boolean;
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
  dialect: 'native' | 'text';
  /** The model recites every form that it is taught, so each prompt ends with the one thing to do next. */
  cued: boolean;
  /** The model rarely looks things up, so its files are chosen for it. */
  guessesFiles: boolean;
  /** A request about the check runs it before the first prompt. */
  checksFirst: boolean;
  /** Handrail leads the repair of a failing check. */
  repairs: boolean;
  /** Rounds that try a change again and leave the check failing, before a run is given up. */
  patience: number;
  /** The most that the first prompt's files, or one reply's results, may take. */
  shareTokens: number;
  replyTokens: number;
  checkCharacters: number;
}

export function switchesOf({ disable }: Pick<Settings, 'disable'>): Switches {
  const on = (mechanism: Mechanism): boolean => !disable.includes(mechanism);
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
    rewrite: on('rewrite'),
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
  { parameters, tools }: { parameters?: number; tools: boolean },
  route: Route,
  settings: Pick<Settings, 'dialect' | 'disable'>,
): Policy {
  const small = parameters !== undefined && parameters < TINY_BELOW;
  const dialect = settings.dialect === 'auto' ? (tools && !small ? 'native' : 'text') : settings.dialect;
  const tiny = small && dialect === 'text' && !settings.disable.includes('tiny-profile');
  return {
    ...switchesOf(settings),
    route,
    writable: route === 'task',
    dialect,
    cued: tiny,
    guessesFiles: tiny,
    checksFirst: tiny && route === 'task' && !settings.disable.includes('baseline-check'),
    repairs: tiny,
    patience: tiny ? 6 : 16,
    shareTokens: tiny ? 2500 : 6000,
    replyTokens: tiny ? 3072 : 16_384,
    checkCharacters: tiny ? 700 : 3000,
  };
}
