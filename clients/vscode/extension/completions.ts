import { mention } from '../mentions.ts';
import type { Completion } from '../messages.ts';
import type { Server } from './server.ts';

const MAX_COMPLETIONS = 8;

/** The files for an `@` word, or the skills for a `/` word. */
export async function completions(server: Server, root: string, word: string): Promise<Completion[]> {
  const query = word.slice(1);
  if (word.startsWith('@')) {
    const { paths } = await server.request('handrail/files', { root, query });
    return paths.slice(0, MAX_COMPLETIONS).map((path) => ({ text: mention(path), label: path }));
  }
  const { skills } = await server.request('handrail/skills', { root });
  return skills
    .filter(({ name }) => name.includes(query.toLowerCase()))
    .slice(0, MAX_COMPLETIONS)
    .map(({ name, description }) => ({ text: `/${name}`, label: `/${name}`, detail: description }));
}
