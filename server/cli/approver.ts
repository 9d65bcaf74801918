import { createInterface } from 'node:readline/promises';
import type { Approval, ApprovalAnswer } from '../../shared/approval.ts';
import { visible } from '../../shared/text.ts';
import type { Client } from '../service/logged-run.ts';
import { paint, paintDiff } from './style.ts';

const DECISIONS: readonly [RegExp, ApprovalAnswer['decision']][] = [
  [/^y(es)?$/i, 'allow'],
  [/^a(lways)?$/i, 'always'],
  [/^(no?)?$/i, 'deny'],
];

function describe({ title, diff, command, cwd, url, danger }: Approval): string {
  const { stderr } = process;
  const place = cwd && cwd !== '.' ? `  (in ${cwd})` : '';
  const lines = [
    paint('bold', visible(command ? 'Run this command?' : title), stderr),
    diff && paintDiff(diff, stderr),
    command && paint('cyan', visible(`  $ ${command}${place}`), stderr),
    url && paint('cyan', visible(`  ${url}`), stderr),
    danger && paint('red', `  Destructive: ${danger}`, stderr),
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}

function readAnswer(line: string, { always }: Approval): ApprovalAnswer | undefined {
  const [, word = '', reason] = /^\s*([^\s,:]*)[\s,:]*(.+)?$/.exec(line) ?? [];
  const decision = DECISIONS.find(([pattern]) => pattern.test(word))?.[1];
  // "a better name would be…" is not an "always".
  return decision && (decision !== 'always' || (always && !reason)) ? { decision, reason } : undefined;
}

/** Asks on the terminal; undefined when there is none. Questions go to stderr, so that stdout can be piped. */
export function terminalApprover(interrupt: () => void): Client['ask'] {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  return async (approval, signal) => {
    process.stderr.write(describe(approval));
    const terminal = createInterface({ input: process.stdin, output: process.stderr }).on('SIGINT', interrupt);
    const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('no')));
    const hint = approval.kind === 'download' ? '' : '; add words to tell the model why';
    const choices = `[y]es, ${approval.always ? '[a]lways, ' : ''}[N]o${hint}: `;
    try {
      for (;;) {
        const answer = readAnswer(
          await Promise.race([closed, terminal.question(choices, { signal }).catch(() => 'no')]),
          approval,
        );
        if (answer) return answer;
      }
    } finally {
      terminal.close();
    }
  };
}
