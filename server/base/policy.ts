import type { Mechanism, Settings } from '../../shared/settings.ts';
import { type DialectName, measuredDialect } from './measured.ts';
import { CAPABLE, type Profile, SMALL, SMALL_WITH_TOOLS } from './profile.ts';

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
  warmUp: boolean;
  prefill: boolean;
  speculation: boolean;
  savedPrefix: boolean;
  coverage: boolean;
  smallChanges: boolean;
}

/** How much Handrail does for one model on one route. */
export interface Policy extends Switches, Profile {
  route: Route;
  writable: boolean;
  /** Handrail takes part in the repair of a failing check. */
  repairs: boolean;
  dialect: DialectName;
  /** Its first prompt teaches it the plain-text form of each action. */
  taught: boolean;
}

/** What each mechanism builds on. Switching one off also switches off those that need it. */
const NEEDS: Readonly<Partial<Record<Mechanism, readonly Mechanism[]>>> = {
  coverage: ['baseline-check'],
  repair: ['baseline-check', 'opening-files'],
  'early-finish': ['baseline-check', 'tiny-profile'],
  'fresh-attempt': ['repair'],
  'small-changes': ['repair'],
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
  const profile = !small || !on('tiny-profile') ? CAPABLE : dialect === 'text' ? SMALL : SMALL_WITH_TOOLS;
  const writable = route === 'task';
  return {
    ...switchesOf(settings),
    ...profile,
    route,
    writable,
    dialect,
    taught: dialect === 'text' && !profile.cued,
    narrates: profile.narrates && writable,
    checksFirst: writable && on('baseline-check') ? profile.checksFirst : 'never',
    repairs: on('repair'),
  };
}
