import type { Status } from '../../shared/events.ts';
import { listed, oneLine, paragraphs } from '../../shared/text.ts';
import type { Question, Run } from '../base/run.ts';
import type { Exit } from './exit.ts';

function checkSentence({ workingSet: { currentCheck, checks, changed }, settings }: Run, status: Status): string {
  const command = oneLine(currentCheck?.command ?? '', 80);
  if (currentCheck?.verdict === 'passed') return `${command} passed.`;
  if (currentCheck) {
    const verdict = currentCheck.verdict === 'failed' ? 'fails' : 'proves nothing';
    return `${command} ${verdict}: ${oneLine(currentCheck.detail).replace(/\.$/, '')}.`;
  }
  if (changed.size === 0) return '';
  if (!settings.trusted) return 'No check was run, because the workspace is not trusted.';
  if (status === 'unverified' && checks.length === 0) return 'No check was found; name one in the "check" setting.';
  return 'No check ran after the last change.';
}

function changeSentence({ workingSet: { changed } }: Run): string {
  const sentence = (verb: string, deleted: boolean): string[] => {
    const paths = [...changed].flatMap(([path, kind]) => ((kind === 'deleted') === deleted ? [path] : []));
    return paths.length > 0 ? [`${verb} ${listed(paths)}.`] : [];
  };
  return [...sentence('Changed', false), ...sentence('Deleted', true)].join(' ');
}

function remedy({ kind, danger }: Question): string {
  if (kind === 'download') return 'Start Ollama, or run "handrail models pull" first.';
  return danger ? 'Run it in a terminal to be asked.' : 'Run it in a terminal to be asked, or see --yes and --allow.';
}

/** What the evidence shows. The model's words appear only as an answer or a question, never as the verdict. */
export function summarise(run: Run, exit: Exit, status: Status): string {
  const { commandChanges } = run.workingSet;
  const denied = status === 'blocked' ? run.denials : [];
  const titles = [...new Set(denied.map(({ question }) => oneLine(question.command ?? question.title, 200)))];
  const unchanged = status === 'incomplete' || titles.length > 0 ? 'No file changed.' : '';
  const sentences = [
    status === 'cancelled' && 'Stopped.',
    titles.length > 0 && `Not approved: ${listed(titles)}.`,
    !run.attended && denied[0] && remedy(denied[0].question),
    status !== 'done' && exit.why,
    changeSentence(run) || unchanged,
    status !== 'failed' && checkSentence(run, status),
    status === 'done' && exit.why,
    commandChanges.size > 0 && `Undo does not cover what commands changed: ${listed([...commandChanges])}.`,
  ];
  return paragraphs(exit.answer, sentences.filter(Boolean).join(' '));
}
