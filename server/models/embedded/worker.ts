import { messageOf } from '../../base/errors.ts';
import type { Generation, Piece } from '../backend.ts';
import { type EngineOptions, type Facts, Inference } from './inference.ts';

export type Order = { id: number; generation: Omit<Generation, 'signal'> } | { id: number; cancel: true };

/** Loading has the id 0. */
export type Report = { id: number } & ({ facts: Facts } | { piece: Piece } | { error: string });

/** Where a child process finds `serve`, in the source and in the bundle alike. */
export const location: string = import.meta.url;

/** The engine's process. It answers one request at a time. */
export function serve(options: EngineOptions): void {
  const report = (message: Report): void => void (process.connected && process.send?.(message));
  // An ordinary exit would wait for the native threads.
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  // Ctrl-C reaches the whole process group, and it is the parent that decides.
  process.on('SIGINT', () => {});
  if (!process.connected) return;

  const loaded = Inference.load(options);
  const running = new Map<number, AbortController>();
  let queue = loaded.then(
    ({ facts }) => report({ id: 0, facts }),
    (error) => report({ id: 0, error: messageOf(error) }),
  );
  process.on('message', ({ id, ...order }: Order) => {
    if ('cancel' in order) return running.get(id)?.abort();
    const controller = new AbortController();
    const { signal } = controller;
    running.set(id, controller);
    queue = queue
      .then(async () => {
        signal.throwIfAborted();
        for await (const piece of (await loaded).generate({ ...order.generation, signal })) report({ id, piece });
      })
      .catch((error) => report({ id, error: messageOf(error) }))
      .finally(() => running.delete(id));
  });
}
