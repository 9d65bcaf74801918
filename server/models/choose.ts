import { totalmem } from 'node:os';
import type { ModelSummary } from '../../shared/methods.ts';

export interface Candidate extends ModelSummary {
  /** Undefined when the server does not say. */
  tools?: boolean;
}

const SCALES: Record<string, number> = { m: 1e6, b: 1e9, t: 1e12 };

/** The count in a name such as `qwen3-30b-a3b` or `8x7B`, or in a size such as `134.5M`. */
export function parametersIn(text: string): number | undefined {
  const found = [...text.slice(-200).matchAll(/(?<![a-z\d.])e?(?:(\d+)x)?(\d+(?:\.\d+)?)([mbt])(?![a-z\d])/gi)];
  const counts = found.map(([, experts = 1, size, scale = '']) =>
    Math.round(Number(experts) * Number(size) * (SCALES[scale.toLowerCase()] ?? 0)),
  );
  return counts.length ? Math.max(...counts) : undefined;
}

export function isChatModel(name: string): boolean {
  return !/embed|rerank|minilm|bert\b|\bbge-|whisper|\btts\b/i.test(name);
}

/** The memory that this process may use, which a container can limit. */
export function memoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

/** Local chat models, best first: those that fit `memory`, are instructed, have tools, are large and made for code. */
export function rank<T extends Candidate>(models: readonly T[], memory: number): T[] {
  const merits = ({ name, bytes = 0, parameters, tools }: T): number[] => [
    // The rest is for the window, the editor and the project's tests.
    bytes <= memory * 0.6 ? 0 : -bytes,
    Number(!/[-:](base|text)\b|guard/i.test(name)),
    Number(tools === true),
    (parameters ?? bytes) * (/cod(e|ing)|devstral/i.test(name) ? 2 : 1),
  ];
  return models
    .filter(({ name, remote }) => !remote && isChatModel(name))
    .sort((a, b) => {
      const [first, second] = [merits(a), merits(b)];
      return second.map((merit, index) => merit - (first[index] ?? 0)).find(Boolean) ?? 0;
    });
}
