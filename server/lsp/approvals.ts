import { ErrorCodes, MessageType, ResponseError } from 'vscode-languageserver';
import * as z from 'zod';
import { type Approval, ApprovalAnswer } from '../../shared/approval.ts';
import { oneLine } from '../../shared/text.ts';
import type { Client } from './client.ts';
import { approvalLines } from './wording.ts';

const DENY: ApprovalAnswer = { decision: 'deny' };
const DIALOG_DIFF_LINES = 60;

const yesOrNo = (approved: boolean): ApprovalAnswer['decision'] => (approved ? 'allow' : 'deny');
const absent = (value: unknown): unknown => value ?? undefined;
const reason = z.string().optional().catch(undefined);
const Answer = z
  .union([
    // Lua and others write nothing as null. A malformed `option` or `rejectedHunks` denies, since dropping it allows more.
    z.object({
      decision: ApprovalAnswer.shape.decision,
      reason,
      option: z.preprocess(absent, ApprovalAnswer.shape.option),
      rejectedHunks: z.preprocess(absent, ApprovalAnswer.shape.rejectedHunks),
    }),
    z.object({ approved: z.boolean(), reason }).transform((a) => ({ decision: yesOrNo(a.approved), reason: a.reason })),
    z.boolean().transform((approved) => ({ decision: yesOrNo(approved) })),
  ])
  .catch(DENY);

function buttonsFor({ always, options = [] }: Approval): { title: string; answer: ApprovalAnswer }[] {
  return [
    { title: 'Approve', answer: { decision: 'allow' } },
    ...(always ? [{ title: 'Always allow', answer: { decision: 'always' as const } }] : []),
    ...options.map(({ id, label }) => ({ title: oneLine(label), answer: { decision: 'always' as const, option: id } })),
    { title: 'Deny', answer: DENY },
  ];
}

/** Puts a question to the user by the richest route that the client has. */
export class Approvals {
  /** The open question. A command can answer it whichever route is in use. */
  pending: { approval: Approval; answer(answer: ApprovalAnswer): void } | undefined;
  private readonly unknownMethods = new Set<string>();

  constructor(private readonly client: Client) {}

  async ask(approval: Approval, signal: AbortSignal): Promise<ApprovalAnswer> {
    signal.throwIfAborted();
    const settled = new AbortController();
    try {
      return await new Promise((answer, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason), { signal: settled.signal });
        this.pending = { approval, answer };
        this.request(approval, settled.signal).then(
          (given) => given && answer(given),
          () => answer(DENY),
        );
      });
    } finally {
      this.pending = undefined;
      settled.abort();
    }
  }

  /** Undefined when the client can show no question, so that only a command can answer it. */
  private async request(approval: Approval, signal: AbortSignal): Promise<ApprovalAnswer | undefined> {
    const rich = await this.attempt('handrail/approve', approval, signal);
    if (rich) return Answer.parse(rich.result);

    const buttons = buttonsFor(approval);
    const always = approval.always && approval.alwaysLabel ? [`"Always allow": ${oneLine(approval.alwaysLabel)}`] : [];
    const dialog = {
      type: approval.danger ? MessageType.Warning : MessageType.Info,
      message: `Handrail: ${[...approvalLines(approval, DIALOG_DIFF_LINES), ...always].join('\n')}`,
      actions: buttons.map(({ title }) => ({ title })),
    };
    const plain = await this.attempt('window/showMessageRequest', dialog, signal);
    if (plain) {
      const picked = z.object({ title: z.string() }).safeParse(plain.result).data?.title;
      return buttons.find(({ title }) => title === picked)?.answer ?? DENY;
    }
    this.client.show('warning', `${oneLine(approval.title)}? Approve or deny it from the code actions.`);
    return undefined;
  }

  private async attempt(method: string, params: object, signal: AbortSignal): Promise<{ result: unknown } | undefined> {
    if (this.unknownMethods.has(method)) return undefined;
    try {
      return { result: await this.client.ask(method, params, signal) };
    } catch (error) {
      if (!(error instanceof ResponseError) || error.code !== ErrorCodes.MethodNotFound) throw error;
      this.unknownMethods.add(method);
      return undefined;
    }
  }
}
