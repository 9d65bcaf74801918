import type { Panel } from '../../messages.ts';
import { button, h, setText } from '../dom.ts';
import { send } from '../host.ts';

const LOOK_EVERY_MS = 4000;

let suggested: string | undefined;
let lacking = false;

const advice = h('p', 'note');
const get = button('primary', '', () => send({ type: 'download', model: suggested }));
const other = button('link', 'Choose another…', () => send({ type: 'download' }));
const offer = h('section', 'card', h('h2', {}, 'No model is installed'), advice, h('div', 'actions', get, other));

const progressText = h('div');
const bar = h('progress', { max: 100, ariaLabel: 'Download' });
const stop = button('link', 'Stop download', () => send({ type: 'stopDownload' }));
const progress = h('section', 'card', progressText, bar, h('div', 'actions', stop));

// Frames stop while the sidebar is hidden, and so does this.
function look(): void {
  if (lacking) send({ type: 'listModels' });
  setTimeout(() => requestAnimationFrame(look), LOOK_EVERY_MS);
}
look();

/** The download in progress, or the offer of a first model. */
export function modelCard(panel: Panel): HTMLElement | undefined {
  const { models, choices, download } = panel;
  lacking = choices !== null && !models?.length && !download;
  if (download) {
    setText(progressText, download.text);
    if (download.percent === undefined) bar.removeAttribute('value');
    else bar.value = download.percent;
    return progress;
  }
  if (models?.length !== 0 || choices?.model) return undefined;
  suggested = panel.suggested ?? undefined;
  setText(
    advice,
    suggested
      ? "This one suits this machine's memory. It is a download of a few gigabytes."
      : 'Load one in your model server, and it will appear here.',
  );
  setText(get, `Download ${suggested?.split('/').at(-1)}`);
  get.hidden = other.hidden = !suggested;
  return offer;
}
