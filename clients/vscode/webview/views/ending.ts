import type { EventOf } from '../../../../shared/events.ts';
import { afterReply, duration, listed } from '../../../../shared/text.ts';
import { button, h, markdown } from '../dom.ts';
import { send } from '../host.ts';
import type { Ending } from '../run.ts';

export const STATUS_LABELS: Readonly<Record<Ending['status'], string>> = {
  answered: 'Answered',
  done: 'Done',
  unverified: 'Changed, not verified',
  incomplete: 'Incomplete',
  blocked: 'Needs you',
  failed: 'Failed',
  cancelled: 'Stopped',
  interrupted: 'Interrupted',
};

function fileRow(runId: string, path: string, undone: Ending['undone']): HTMLElement {
  const restored = undone?.restored.includes(path);
  const force = undone?.conflicts.includes(path) && !undone.redo;
  const undo = force
    ? button(
        'link quiet',
        'Undo anyway',
        () => send({ type: 'undo', runId, path, force }),
        'Later changes go too; Redo brings them back',
      )
    : button('link quiet', 'Undo', () => send({ type: 'undo', runId, path }), `Undo ${path}`);
  return h(
    'li',
    restored ? 'restored' : '',
    button('link target', path, () => send({ type: 'showChange', runId, path }), 'Show the changes'),
    restored ? button('link quiet', 'Redo', () => send({ type: 'redo', runId, path }), `Redo ${path}`) : undo,
  );
}

export function endingView({ runId, recoveryDir }: EventOf<'start'>, ending: Ending): HTMLElement {
  const { status, summary, changedFiles, commandChanges, undone, ms } = ending;
  const isRestored = (path: string): boolean => undone?.restored.includes(path) ?? false;
  const answered = status === 'answered';
  const lead = `${STATUS_LABELS[status]}.`;
  const verdict = answered ? '' : afterReply(summary, ending.reply);
  const words = summary.slice(0, summary.lastIndexOf(verdict)).trim();
  const details = verdict.startsWith(lead) ? verdict.slice(lead.length).trim() : verdict;
  return h(
    'div',
    `ending ${status}`,
    !answered && h('div', 'status', STATUS_LABELS[status]),
    words && markdown(words),
    // These quote paths and command output, which Markdown would garble.
    details && h('div', 'summary', details),
    changedFiles.length > 0 &&
      h(
        'ul',
        { className: 'files', ariaLabel: 'Changed files' },
        ...changedFiles.map((path) => fileRow(runId, path, undone)),
      ),
    commandChanges.length > 0 && h('div', 'note', `Changed by commands: ${listed(commandChanges)}`),
    undone && h('div', { className: 'summary note', role: 'status' }, undone.summary),
    h(
      'div',
      'actions',
      ![...changedFiles, ...commandChanges].every(isRestored) &&
        button('secondary', 'Undo run', () => send({ type: 'undo', runId })),
      !!undone?.restored.length && button('secondary', 'Redo run', () => send({ type: 'redo', runId })),
      button('link quiet', 'Show log', () => send({ type: 'showLog', recoveryDir })),
      ms !== undefined && h('span', 'time', duration(ms)),
    ),
  );
}
