import type { Settings } from '../../shared/settings.ts';
import { Failure } from '../base/errors.ts';
import type { Backend, Ending, Piece } from './backend.ts';
import { Draft } from './draft.ts';
import type { ChatRequest, Model, Reply, ReplyEnd } from './model.ts';
import { Rejected } from './server.ts';
import { slipOf } from './slips.ts';
import { SpecialTokens } from './special-tokens.ts';

async function chat(backend: Backend, settings: Settings, request: ChatRequest): Promise<Reply> {
  const { onProgress, enough, ...generation } = request;
  const special = new SpecialTokens(request.messages);
  const draft = new Draft(request, settings);
  const stop = new AbortController();
  const signal = AbortSignal.any([request.signal, stop.signal]);

  function take(piece: Exclude<Piece, Ending>): ReplyEnd | undefined {
    if ('call' in piece) return void draft.addCall(special.restore(piece.call));
    if (!('delta' in piece)) return void onProgress(piece);
    const delta = special.restorePiece(piece.delta);
    if (!delta) return undefined;
    const end = draft.add(piece.phase, delta);
    if (end) return end;
    onProgress({ phase: piece.phase, delta });
    return piece.phase === 'text' && enough?.() ? 'enough' : undefined;
  }

  async function read(): Promise<Ending> {
    signal.throwIfAborted();
    onProgress({ phase: 'reading' });
    for await (const piece of backend.generate({ ...generation, messages: special.messages, signal })) {
      signal.throwIfAborted();
      if ('end' in piece) return piece;
      const end = take(piece);
      if (end) return { end };
    }
    signal.throwIfAborted();
    if (draft.stutters) return { end: 'degenerate' };
    throw new Failure(
      `The reply of ${backend.info.name} was cut short: the model server closed the stream. See its log (it may be out of memory), then try again.`,
    );
  }

  const timer = setTimeout(() => stop.abort(), settings.inferenceTimeout * 1000);
  try {
    return draft.finish(await read());
  } catch (error) {
    request.signal.throwIfAborted();
    if (stop.signal.aborted) return draft.finish({ end: 'timeout' });
    const slip = error instanceof Rejected && slipOf(error.detail, request.tools);
    if (slip) return draft.finish(slip);
    throw error;
  } finally {
    clearTimeout(timer);
    // Leaving the stream does not by itself stop the server.
    stop.abort();
  }
}

/** Adds what every back end needs: limits, the watchdog, timings and the handling of special tokens. */
export function supervise(backend: Backend, settings: Settings): Model {
  return { info: backend.info, chat: (request) => chat(backend, settings, request) };
}
