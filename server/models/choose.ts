import { totalmem } from 'node:os';
import type { ModelSummary } from '../../shared/methods.ts';

export interface Candidate extends ModelSummary {
  /** Undefined when the server does not say. */
  tools?: boolean;
  loaded?: boolean;
  /** For a mixture of experts, the share of its parameters that each token uses. */
  activeShare?: number;
}

interface Suggestion {
  ollama: string;
  gguf: string;
  /** Of the GGUF file, roughly. */
  bytes: number;
  /** The least that a machine should have. */
  memory: number;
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

/** The active share in a name such as `qwen3-30b-a3b`, or `8x7b`, of which two experts are used. */
export function activeShareIn(text: string): number | undefined {
  const experts = /(?<![a-z\d.])(\d+)x\d/i.exec(text)?.[1];
  const active = parametersIn(/(?<![a-z\d])a(\d[\d.]*[mb])(?![a-z\d])/i.exec(text)?.[1] ?? '');
  const total = parametersIn(text);
  return active && total ? active / total : experts ? Math.min(2 / Number(experts), 1) : undefined;
}

function isChatModel(name: string): boolean {
  return !/embed|rerank|minilm|bert\b|\bbge-|whisper|\btts\b/i.test(name);
}

/** The memory that this process may use, which a container can limit. */
export function memoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

/** Local chat models, best first: those that fit `memory`, are instructed, are loaded, have tools, and are large, fast and made for code. */
export function rank<T extends Candidate>(models: readonly T[], memory: number): T[] {
  const merits = ({
    name,
    bytes = 0,
    parameters,
    tools,
    loaded,
    activeShare = activeShareIn(name) ?? 1,
  }: T): number[] => [
    // The rest is for the window, the editor and the project's tests.
    bytes <= memory * 0.6 ? 0 : -bytes,
    Number(!/[-:](base|text)\b|guard/i.test(name)),
    Number(loaded === true),
    Number(tools === true),
    // Speed follows the active parameters. Sixteen times the speed is worth twice the size.
    ((parameters ?? bytes) / activeShare ** 0.25) * (/cod(e|ing)|devstral/i.test(name) ? 2 : 1),
  ];
  return models
    .filter(({ name, remote }) => !remote && isChatModel(name))
    .sort((a, b) => {
      const [first, second] = [merits(a), merits(b)];
      return second.map((merit, index) => merit - (first[index] ?? 0)).find(Boolean) ?? 0;
    });
}

/** Where a name such as `gpt-oss:120b-cloud` sends prompts. */
export function cloudHost(name: string): string | undefined {
  return /[:-]cloud(:latest)?$/i.test(name.trim()) ? 'ollama.com' : undefined;
}

const GB = 1e9;

function suggestion(size: string, bytes: number, memory: number): Suggestion {
  const gguf = `hf:unsloth/Qwen3.5-${size}-GGUF/Qwen3.5-${size}-Q4_K_M.gguf`;
  return { ollama: `qwen3.5:${size.toLowerCase()}`, gguf, bytes, memory };
}

const SMALLEST = suggestion('2B', 1.3 * GB, 0);
export const SUGGESTIONS = [suggestion('9B', 5.7 * GB, 30 * GB), suggestion('4B', 2.7 * GB, 7.5 * GB), SMALLEST];

/** The model to offer on a machine that has none. */
export function suggestedModel(memory: number): Suggestion {
  return SUGGESTIONS.find((model) => memory >= model.memory) ?? SMALLEST;
}
