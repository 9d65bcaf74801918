import type { ConversationSummary } from '../../../../shared/methods.ts';
import { button, h, memo } from '../dom.ts';
import { send } from '../host.ts';
import { STATUS_LABELS } from './ending.ts';
import { INTENT_LABELS } from './run.ts';

const DATES = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

function row({ id, title, intent, status, updated }: ConversationSummary): HTMLElement {
  const kind = INTENT_LABELS[intent];
  const facts = [intent === 'task' && status && STATUS_LABELS[status], DATES.format(new Date(updated))];
  return h(
    'li',
    {},
    button('link title', title, () => send({ type: 'resume', id })),
    h(
      'div',
      'byline',
      h('span', `badge ${kind.toLowerCase()}`, kind),
      h('span', 'model', facts.filter(Boolean).join(' · ')),
      button('link quiet', 'Export', () => send({ type: 'export', id })),
      button('link quiet', 'Delete', () => send({ type: 'delete', id })),
    ),
  );
}

export const conversationsView = memo((conversations: ConversationSummary[]): HTMLElement => {
  const list = h('ul', {}, ...conversations.map(row));
  const none = h('p', 'note', 'None in this folder yet.');
  return h('nav', 'conversations', h('h2', {}, 'Conversations'), conversations.length > 0 ? list : none);
});
