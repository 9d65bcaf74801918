import type { Seen } from '../../shared/events.ts';

/** Wrong usage, parameters or settings: exit code 2, or a JSON-RPC "invalid params" error. */
export class UsageError extends Error {}

/** The model server or the machine failed. The message is one line with the remedy; the run ends `failed`. */
export class Failure extends Error {}

/** An action was not carried out. The model reads the message, so it names the next move and that nothing changed. */
export class Refusal extends Error {
  /** `shown` lists what the message itself shows the model. */
  constructor(
    message: string,
    readonly shown: Seen[] = [],
  ) {
    super(message);
  }
}

/** The user, or the lack of one, said no. */
export class Denial extends Refusal {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A system error's code, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
