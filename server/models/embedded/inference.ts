import { availableParallelism } from 'node:os';
import type { Generation, Piece } from '../backend.ts';
import type { ModelInfo } from '../model.ts';
import { openAiMessages } from '../openai/messages.ts';
import { type LlamaModel, loadLibrary, type Sequence } from './library.ts';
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
}

export type Facts = Pick<ModelInfo, 'parameters' | 'contextTokens' | 'tools' | 'thinking'>;

function chatMl({ messages }: Generation): string {
  return `${messages.map(({ role, content }) => `<|im_start|>${role}\n${content}<|im_end|>\n`).join('')}<|im_start|>assistant\n`;
}

/** A loaded model. It keeps the last prompt's state, so only what follows the common prefix is read again. */
export class Inference {
  private constructor(
    readonly facts: Facts,
    private readonly model: LlamaModel,
    private readonly sequence: Sequence,
    private readonly render: (generation: Generation) => string,
    /** Tokens read between two chances to cancel. */
    private readonly batch: number,
    private readonly speculate: boolean,
  ) {}

  static async load({ folder, file, contextTokens, ...options }: EngineOptions): Promise<Inference> {
    const { getLlama, Template } = await loadLibrary(folder);
    const llama = await getLlama({ build: 'never', skipDownload: true, progressLogs: false, logLevel: 'error' });
    const model = await llama.loadModel({ modelPath: file });
    const max = Math.min(contextTokens, model.trainContextSize);
    // Its default is at least four threads, which crawls on fewer cores.
    const threads = options.threads ?? Math.min(llama.cpuMathCores, availableParallelism());
    const context = await model.createContext({ contextSize: { min: Math.min(max, 4096), max }, threads });
    const sequence = context.getSequence({ checkpoints: { max: 8 } });
    const source = model.fileInfo.metadata.tokenizer?.chat_template ?? '';
    const template = source ? new Template(source) : undefined;
    const render = (generation: Generation): string =>
      template?.render({
        messages: openAiMessages(generation.messages, (args) => args),
        ...(generation.tools.length > 0 && {
          tools: generation.tools.map((tool) => ({ type: 'function', function: tool })),
        }),
        add_generation_prompt: true,
        enable_thinking: generation.think,
        bos_token: model.tokens.bosString ?? '',
        eos_token: model.tokens.eosString ?? '',
      }) ?? chatMl(generation);
    const facts = {
      parameters: model.fileInsights.totalParameters,
      contextTokens: Math.min(max, sequence.contextSize),
      tools: /\btools\b/.test(source),
      thinking: /enable_thinking|<think>/.test(source),
    };
    return new Inference(
      facts,
      model,
      sequence,
      render,
      llama.gpu ? 512 : 128,
      options.speculation && !sequence.needsCheckpoints,
    );
  }

  /** Tool calls come out as text, in the model's own format. */
  async *generate(generation: Generation): AsyncGenerator<Piece> {
    const { signal, temperature } = generation;
    const text = generation.raw ? (generation.messages[0]?.content ?? '') : this.render(generation);
    const opensThinking = text.trimEnd().endsWith('<think>');
    const prefill = opensThinking ? '' : (generation.prefill ?? '');
    const prompt = this.tokenize(text + prefill);
    const room = Math.min(generation.maxTokens, this.facts.contextTokens - prompt.length - 1);
    if (room < 1) return yield { end: 'overflow' };
    const head = prompt.slice(0, -TAIL_TOKENS);
    await this.sequence.adaptStateToTokens(head, false);
    if (prefill) yield { prefill };
    yield { counted: { promptTokens: prompt.length, cachedTokens: this.sequence.nextTokenIndex, outputTokens: 0 } };
    yield* this.read(head, signal);

    const output: number[] = [];
    const guesses = { draftedTokens: 0, acceptedTokens: 0 };
    let sent = 0;
    let thinking = opensThinking;
    for await (const { tokens, drafted } of write(this.sequence, prompt, {
      temperature,
      room,
      speculate: this.speculate,
    })) {
      signal.throwIfAborted();
      guesses.draftedTokens += drafted;
      guesses.acceptedTokens += tokens.length - 1;
      yield { counted: { outputTokens: output.length + tokens.length, ...(this.speculate && guesses) } };
      for (const token of tokens) {
        if (this.model.isEogToken(token)) return yield { end: 'stop' };
        output.push(token);
        // The tokens before decide whether this one begins with a space.
        const before = [
          ...(prefill || generation.raw ? prompt.slice(-3) : []),
          ...output.slice(Math.max(sent - 3, 0), sent),
        ];
        const delta = this.model.detokenize(output.slice(sent), true, before.slice(-3));
        // A character can take up to four tokens.
        if (!delta.endsWith('\ufffd') || output.length - sent >= 4) {
          const first = sent === 0 && !prefill;
          const marker = delta === CLOSE_THINK || (delta === '<think>' && first);
          if (marker && (thinking || first)) thinking = delta !== CLOSE_THINK;
          else yield { phase: thinking ? 'thinking' : 'text', delta };
          sent = output.length;
        }
        if (generation.raw && delta.includes('\n')) return yield { end: 'stop' };
      }
    }
    yield { end: 'length' };
  }

  private tokenize(text: string): number[] {
    const { bos, shouldPrependBosToken } = this.model.tokens;
    const tokens = this.model.tokenize(text, true);
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  }

  private async *read(tokens: number[], signal: AbortSignal): AsyncGenerator<Piece> {
    for (let at = this.sequence.nextTokenIndex; at < tokens.length; at += this.batch) {
      signal.throwIfAborted();
      await this.sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(at, at + this.batch));
      // A hybrid model can go back only to a checkpoint.
      await this.sequence.takeCheckpoint();
      yield { phase: 'reading' };
    }
  }
}
