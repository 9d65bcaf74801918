const FILE_START = /^(?=--- .*\n\+\+\+ )/m;
const DELETED = /^--- a\/(.*)\n\+\+\+ \/dev\/null\n@@.*\n/;
const ADDED = /^--- \/dev\/null\n\+\+\+ b\/(.*)\n@@.*\n/;

/** The path and the lines of a part that begins with `header`. An empty file is like any other, so it gives none. */
function wholeFile(part: string, header: RegExp): { path: string; text: string } | undefined {
  const [start = '', path] = header.exec(part) ?? [];
  const text = part.slice(start.length).replace(/^[+-]/gm, '|').trimEnd();
  return path && text ? { path, text } : undefined;
}

/** For reading, not for `patch`: a file that is deleted and added elsewhere as it was takes one line. */
export function foldMoves(diff: string): string {
  const parts = diff.split(FILE_START);
  const added = parts.map((part) => wholeFile(part, ADDED));
  for (const [from, part] of parts.entries()) {
    const gone = wholeFile(part, DELETED);
    const to = gone ? added.findIndex((one) => one?.text === gone.text) : -1;
    if (to < 0) continue;
    [parts[from], parts[to]] = [`Moved ${gone?.path} to ${added[to]?.path}\n`, ''];
    added[to] = undefined;
  }
  return parts.join('');
}
