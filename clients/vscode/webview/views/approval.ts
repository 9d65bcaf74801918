import type { ApprovalAnswer } from '../../../../shared/approval.ts';
import { visible } from '../../../../shared/text.ts';
import type { Panel } from '../../messages.ts';
import { button, h, memo } from '../dom.ts';
import { send } from '../host.ts';
import { focusComposer } from './composer.ts';
import { diffView } from './diff.ts';

/** It never takes the focus: a key meant for something else must not approve anything. */
export const approvalView = memo((approval: NonNullable<Panel['approval']>): HTMLElement => {
  const { id, kind, title, reason, danger, cwd, diff } = approval;
  const subject = approval.command ?? approval.url;
  const note = h('input', { placeholder: 'Deny with a note to the model', ariaLabel: 'Deny with a note to the model' });
  const answer = (decision: ApprovalAnswer['decision']) => (): void => {
    const reason = (decision === 'deny' && note.value.trim()) || undefined;
    send({ type: 'answer', id, answer: { decision, reason } });
    focusComposer();
  };
  note.addEventListener('keydown', (event) => {
    if (event.key === 'Enter' && !event.isComposing && !event.ctrlKey && note.value.trim()) answer('deny')();
  });
  return h(
    'section',
    { className: danger ? 'approval danger' : 'approval', role: 'group', ariaLabel: 'Approval' },
    h(
      'header',
      {},
      h('div', { className: 'status', role: 'alert' }, visible(title)),
      kind === 'edit' && button('link', 'Open diff', () => send({ type: 'showProposal' })),
    ),
    reason && h('div', 'reason', reason),
    danger && h('div', 'notice warning', danger),
    subject && h('pre', { tabIndex: 0 }, visible(subject)),
    cwd && cwd !== '.' && h('div', 'note', `In ${visible(cwd)}`),
    diff && diffView(diff),
    h(
      'div',
      'actions',
      button(danger ? 'secondary' : 'primary', 'Allow', answer('allow')),
      approval.always && button('secondary', 'Always', answer('always'), 'Allow this, and do not ask about it again'),
      button(danger ? 'primary' : 'secondary', 'Deny', answer('deny')),
    ),
    note,
  );
});
