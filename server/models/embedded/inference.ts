import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { hash } from '../../base/hash.ts';
import type { Generation, Piece } from '../backend.ts';
import type { ModelInfo } from '../model.ts';
import { type LlamaModel, loadLibrary } from './library.ts';
import { Memory } from './memory.ts';
import { commonLength, LIMITS, SavedPrefixes } from './saved.ts';
import { speller } from './spelling.ts';
import { type Renderer, rendererFor } from './template.ts';
import { write } from './writer.ts';

/** Enough to cover the opening of a reply, which templates render differently once the reply is history. */
const TAIL_TOKENS = 8;
const CLOSE_THINK = '</think>';

export interface EngineOptions {
  folder: string;
  file: string;
  contextTokens: number;
  threads?: number;
  speculation: boolean;
  /** The folder for saved states. Without it, none is kept. */
  prefixes?: string;
}

export type Facts = Pick<ModelInfo, 'parameters' | 'contextTokens' | 'tools' | 'thinking'>;

interface Parts {
  model: LlamaModel;
  memory: Memory;
  render: Renderer;
  saved: SavedPrefixes | undefined;
  /** Tokens read between two chances to cancel. */
  batch: number;
  speculate: boolean;
}

/** A loaded model. It keeps the last prompt's state, so only what follows the common prefix is read again. */
export class Inference {
  /** The fixed prefixes whose first prompt has been saved. */
  private readonly opened = new Set<string>();

  private constructor(
    readonly facts: Facts,
    private readonly parts: Parts,
  ) {}

  static async load({ folder, file, contextTokens, ...options }: EngineOptions): Promise<Inference> {
    const { getLlama, Template } = await loadLibrary(folder);
    const llama = await getLlama({ build: 'never', skipDownload: true, progressLogs: false, logLevel: 'error' });
    const model = await llama.loadModel({ modelPath: file });
    const max = Math.min(contextTokens, model.trainContextSize);
    // Its default is at least four threads, which crawls on fewer cores.
    const threads = options.threads ?? Math.min(llama.cpuMathCores, availableParallelism());
    const memory = await Memory.open(model, max, threads, llama.gpu !== false);
    const source = model.fileInfo.metadata.tokenizer?.chat_template ?? '';
    const ends = { bos_token: model.tokens.bosString ?? '', eos_token: model.tokens.eosString ?? '' };
    const { size, mtimeMs } = statSync(file);
    const identity = hash(JSON.stringify([folder, file, size, mtimeMs, llama.gpu]));
    const facts = {
      parameters: model.fileInsights.totalParameters,
      contextTokens: memory.limit,
      tools: /\btools\b/.test(source),
      thinking: /enable_thinking|<think>/.test(source),
    };
    return new Inference(facts, {
      model,
      memory,
      render: rendererFor(source ? new Template(source) : undefined, ends),
      saved: options.prefixes ? new SavedPrefixes(options.prefixes, identity, memory) : undefined,
      batch: llama.gpu ? 512 : 128,
      // Each wrong guess would send such a model back to its last checkpoint.
      speculate: options.speculation && !memory.sequence.needsCheckpoints,
    });
  }

  /** Tool calls come out as text, in the model's own format. */
  async *generate(generation: Generation): AsyncGenerator<Piece> {
    const { model, memory, render, speculate } = this.parts;
    const { signal, temperature, raw } = generation;
    const text = raw ? (generation.messages[0]?.content ?? '') : render(generation);
    let thinking = !raw && text.trimEnd().endsWith('<think>');
    const prefill = thinking ? '' : (generation.prefill ?? '');
    const prompt = this.tokenize(text + prefill);
    const room = Math.min(generation.maxTokens, this.facts.contextTokens - prompt.length - 1);
    if (room < 1) return yield { end: 'overflow', usage: { promptTokens: prompt.length, outputTokens: 0 } };
    if (prefill) yield { prefill };
    yield* this.prepare(prompt, generation);

    const spell = speller(model, prefill || raw ? prompt : []);
    const guesses = { draftedTokens: 0, acceptedTokens: 0 };
    let outputTokens = 0;
    for await (const { tokens, drafted } of write(memory, prompt, { temperature, room, speculate })) {
      signal.throwIfAborted();
      guesses.draftedTokens += drafted;
      guesses.acceptedTokens += tokens.length - 1;
      yield { counted: { outputTokens: outputTokens + tokens.length, ...(speculate && guesses) } };
      for (const token of tokens) {
        if (model.isEogToken(token)) return yield { end: 'stop' };
        const first = outputTokens++ === 0 && !prefill;
        const delta = spell(token);
        const marker = delta === CLOSE_THINK || (delta === '<think>' && first);
        if (marker && (thinking || first)) thinking = delta !== CLOSE_THINK;
        else if (delta) yield { phase: thinking ? 'thinking' : 'text', delta };
        if (raw && delta.includes('\n')) return yield { end: 'stop' };
      }
    }
    yield { end: 'length' };
  }

  private tokenize(text: string): number[] {
    const { model } = this.parts;
    const { bos, shouldPrependBosToken } = model.tokens;
    const tokens = model.tokenize(text, true);
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  }

  /** Brings the model up to the last tokens of `prompt`, from memory or from the disk where it can. */
  private async *prepare(prompt: number[], generation: Generation): AsyncGenerator<Piece> {
    const { memory, saved } = this.parts;
    // A model that can forget tokens needs no checkpoint before the tail, and reads again only the last token.
    const head = prompt.slice(0, memory.sequence.needsCheckpoints ? -TAIL_TOKENS : -1);
    await saved?.restore(head);
    await memory.sequence.adaptStateToTokens(head, false);
    await memory.fit(prompt.length);
    const { sequence } = memory;
    yield { counted: { promptTokens: prompt.length, cachedTokens: sequence.nextTokenIndex, outputTokens: 0 } };
    const kept = saved ? this.partToSave(head, generation) : 0;
    if (kept > sequence.nextTokenIndex) {
      yield* this.read(head.slice(0, kept), generation.signal);
      await saved?.save();
    }
    yield* this.read(head, generation.signal);
  }

  /**
   * How much of a prompt to save: the first one after each system prompt, since the next run in the project is likely to
   * begin alike. For a model that can use a state only whole, just the part before the user's first word.
   */
  private partToSave(head: number[], { messages, tools, think, raw }: Generation): number {
    const system = messages.filter(({ role }) => role === 'system');
    const key = JSON.stringify([system, tools, think]);
    if (raw || this.opened.has(key)) return 0;
    this.opened.add(key);
    if (!this.parts.memory.sequence.needsCheckpoints) return Math.min(head.length, LIMITS.tokens);
    const other = this.parts.render({ messages: [...system, { role: 'user', content: '§' }], tools, think });
    return Math.min(commonLength(head, this.tokenize(other)), LIMITS.tokens);
  }

  private async *read(tokens: number[], signal: AbortSignal): AsyncGenerator<Piece> {
    const { batch } = this.parts;
    const { sequence } = this.parts.memory;
    for (let at = sequence.nextTokenIndex; at < tokens.length; at += batch) {
      signal.throwIfAborted();
      await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(at, at + batch));
      // A hybrid model can go back only to a checkpoint.
      await sequence.takeCheckpoint();
      yield { phase: 'reading' };
    }
  }
}
