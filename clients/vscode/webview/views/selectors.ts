import type { Choices, Panel } from '../../messages.ts';
import { button, h, setChildren } from '../dom.ts';
import { send } from '../host.ts';

type Options = [value: string, label: string][];

/** No model has this name. */
const DOWNLOAD = ' download';

let shown: Choices | null = null;

function selector(key: keyof Choices, label: string, options: Options): HTMLSelectElement {
  const select = h('select', { className: key, title: label, ariaLabel: label });
  select.addEventListener('change', () => {
    if (select.value !== DOWNLOAD) return send({ type: 'choose', key, value: select.value });
    select.value = shown?.[key] ?? '';
    send({ type: 'download' });
  });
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
  const options: Options = (models ?? []).map(({ name, remote }) => [name, remote ? `${name} (remote)` : name]);
  const current = choices?.model ?? '';
  if (!options.some(([name]) => name === current)) options.unshift([current, current || 'No model']);
  return [...options, [DOWNLOAD, 'Download a model…']];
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

// Early enough for a model that was installed meanwhile to be in the list when it opens.
for (const nearing of ['pointerenter', 'focus'])
  selects.model.addEventListener(nearing, () => send({ type: 'listModels' }));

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
  shown = panel.choices;
  consult.hidden = (panel.models?.length ?? 0) < 2;
  setOptions(selects.model, modelOptions(panel));
  for (const [key, select] of Object.entries(selects)) select.value = panel.choices?.[key as keyof Choices] ?? '';
}
