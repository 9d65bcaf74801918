const MENTIONS = /(?<!\S)@(?:"([^"\n]{1,500})"|(\S{1,500}))/g;
const MAX_MATCHES = 8;

export function mention(path: string): string {
  return /\s/.test(path) ? `@"${path}"` : `@${path}`;
}

/** What `text` may name with `@`. A mention that ends in punctuation is given both with and without it. */
export function mentionedPaths(text: string): string[] {
  const paths = [...text.matchAll(MENTIONS)].flatMap(([, quoted, bare = '']) =>
    quoted ? [quoted] : [bare, bare.replace(/[.,;:!?)]{1,3}$/, '')],
  );
  return [...new Set(paths)].filter(Boolean);
}

/** The letters after an `@` that is being typed at the end of `text`. */
export function mentionQuery(text: string): string | undefined {
  return /(?<!\S)@([^\s"]{0,200})$/.exec(text.slice(-202))?.[1];
}

/** Names that start with the query come first, then names that hold it, then paths that do. */
export function matchPaths(paths: readonly string[], query: string): string[] {
  const wanted = query.toLowerCase();
  const rank = (path: string): number => {
    const at = path
      .toLowerCase()
      .slice(path.lastIndexOf('/') + 1)
      .indexOf(wanted);
    return at < 0 ? 2 : Math.min(at, 1);
  };
  return paths
    .filter((path) => path.toLowerCase().includes(wanted))
    .map((path) => ({ path, rank: rank(path) }))
    .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length)
    .slice(0, MAX_MATCHES)
    .map(({ path }) => path);
}
