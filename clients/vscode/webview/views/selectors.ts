import type { Choices, Panel } from '../../messages.ts';
import { button, h, setChildren } from '../dom.ts';
import { send } from '../host.ts';

type Options = [value: string, label: string][];

function selector(key: keyof Choices, label: string, options: Options): HTMLSelectElement {
  const select = h('select', { className: key, title: label, ariaLabel: label });
  select.addEventListener('change', () => send({ type: 'choose', key, value: select.value }));
  setOptions(select, options);
  return select;
}

function setOptions(select: HTMLSelectElement, options: Options): void {
  // Replacing them would close an open list.
  if ([...select.options].map(({ text }) => text).join() === options.map(([, label]) => label).join()) return;
  setChildren(
    select,
    options.map(([value, label]) => h('option', { value }, label)),
  );
}

function modelOptions({ models, choices }: Panel): Options {
  const options: Options = models.map(({ name, remote }) => [name, remote ? `${name} (remote)` : name]);
  const current = choices?.model ?? '';
  return options.some(([name]) => name === current) ? options : [[current, current || 'No model'], ...options];
}

const selects = {
  mode: selector('mode', 'Mode', [
    ['agent', 'Agent'],
    ['plan', 'Plan'],
    ['ask', 'Ask'],
  ]),
  model: selector('model', 'Model', []),
  edits: selector('edits', 'Edit permission', [
    ['ask', 'Edits: ask'],
    ['auto', 'Edits: auto'],
  ]),
  commands: selector('commands', 'Command permission', [
    ['ask', 'Commands: ask'],
    ['auto', 'Commands: auto'],
  ]),
} satisfies Record<keyof Choices, HTMLSelectElement>;

const consult = button(
  'link quiet',
  'Consult…',
  () => send({ type: 'consult', on: true }),
  'Another model for one turn',
);

export const selectors = h(
  'div',
  'selectors',
  h('div', {}, selects.mode, selects.model, consult),
  h('div', {}, selects.edits, selects.commands),
);

export function updateSelectors(panel: Panel): void {
  selectors.hidden = !panel.choices;
  consult.hidden = panel.models.length < 2;
  setOptions(selects.model, modelOptions(panel));
  for (const [key, select] of Object.entries(selects)) select.value = panel.choices?.[key as keyof Choices] ?? '';
}
