import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Context, LlamaModel, Sequence } from './library.ts';

const FIRST_TOKENS = 2048;
const LEAST_WINDOW = 4096;
const SEQUENCE = { checkpoints: { max: 8 } };

/**
 * What the model holds of a conversation. On a CPU it starts small and doubles as needed: a full window takes
 * gigabytes, and seconds to clear, that most runs never use.
 */
export class Memory {
  sequence: Sequence;

  private constructor(
    /** The window: the most that it can grow to. */
    readonly limit: number,
    private context: Context,
    private readonly create: (contextSize: number) => Promise<Context>,
  ) {
    this.sequence = context.getSequence(SEQUENCE);
  }

  /** The window is `max`, or less if that would not fit the machine. */
  static async open(model: LlamaModel, max: number, threads: number, gpu: boolean): Promise<Memory> {
    const range = { min: Math.min(max, LEAST_WINDOW), max };
    const create = (contextSize: number | typeof range): Promise<Context> =>
      model.createContext({ contextSize, threads });
    if (gpu) {
      const context = await create(range);
      return new Memory(Math.min(max, context.contextSize), context, create);
    }
    const sizes = { modelGpuLayers: 0, modelTrainContextSize: model.trainContextSize };
    const limit = Math.min(max, await model.fileInsights.configurationResolver.resolveContextContextSize(range, sizes));
    return new Memory(limit, await create(Math.min(limit, FIRST_TOKENS)), create);
  }

  /** Makes room for `tokens`, and keeps what is held. This may replace `sequence`. */
  async fit(tokens: number): Promise<void> {
    let size = this.context.contextSize;
    if (tokens < size || size >= this.limit) return;
    while (size <= tokens) size *= 2;
    // A state moves between contexts only as a file. If that fails, its tokens are read again.
    const folder =
      this.sequence.nextTokenIndex > 0 && (await mkdtemp(join(tmpdir(), 'handrail-state-')).catch(() => ''));
    const file = join(folder || '', 'state');
    try {
      const saved =
        folder &&
        (await this.sequence.saveStateToFile(file).then(
          () => true,
          () => false,
        ));
      const larger = await this.create(Math.min(size, this.limit));
      await this.context.dispose();
      this.context = larger;
      this.sequence = larger.getSequence(SEQUENCE);
      if (saved) await this.sequence.loadStateFromFile(file, { acceptRisk: true }).catch(() => {});
      await this.sequence.takeCheckpoint();
    } finally {
      if (folder) await rm(folder, { recursive: true, force: true });
    }
  }
}
