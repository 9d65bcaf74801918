import type { StepEvent } from '../../../../shared/events.ts';
import { STEP_MARKS } from '../../../../shared/steps.ts';
import { duration, oneLine } from '../../../../shared/text.ts';
import { button, h, markdown, memo } from '../dom.ts';
import { send } from '../host.ts';
import type { TraceEntry } from '../run.ts';
import { diffView } from './diff.ts';

/** Counts up for as long as it is on the page. */
function stopwatch(): HTMLElement {
  const element = h('span', 'time');
  const began = Date.now();
  const timer = setInterval(() => {
    if (element.isConnected) element.textContent = duration(Math.round((Date.now() - began) / 1000) * 1000);
    else clearInterval(timer);
  }, 1000);
  return element;
}

function stepView(step: StepEvent): HTMLElement {
  const { path, line, state, ms, diff, output } = step;
  const running = state === 'running';
  const mark = { className: running ? 'spinner' : 'mark', role: 'img', ariaLabel: state, title: state };
  const target = path
    ? button('link target', step.target, () => send({ type: 'open', path, line }), `Open ${path}`)
    : h('span', { className: 'target', title: step.target }, oneLine(step.target, 80));
  const detail = diff ? diffView(diff, path) : output && h('pre', { tabIndex: 0 }, output);
  return h(
    'div',
    `step ${state}`,
    h('span', mark, !running && STEP_MARKS[state]),
    h('div', 'what', h('span', 'verb', step.verb), ' ', target),
    running ? stopwatch() : h('span', 'time', ms !== undefined && duration(ms)),
    step.reason && h('div', 'reason', step.reason),
    detail
      ? h('details', 'outcome', h('summary', {}, step.outcome || (diff ? 'Diff' : 'Output')), detail)
      : step.outcome && h('div', 'outcome', step.outcome),
  );
}

export const entryView = memo((entry: TraceEntry): HTMLElement => {
  if (entry.type === 'step') return stepView(entry);
  return entry.type === 'steer' ? h('div', 'prompt steer', entry.text) : markdown(entry.text);
});
