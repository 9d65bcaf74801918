// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const ESCAPES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text without terminal escapes, control characters or direction overrides. Newlines and tabs stay. */
export function plain(text: string): string {
  return text.replace(ESCAPES, '').replace(CONTROLS, '');
}

/** For what a user approves: control characters are spelled out, since dropping them would hide part of it. */
export function visible(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(CONTROLS, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`);
}

export function oneLine(text: string, max = 160): string {
  const line = plain(text.slice(0, max * 8).replaceAll('\r', ' '))
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > max ? `${line.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…` : line;
}

export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${n} ${n === 1 ? noun : plural}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}

/** The first `max` items, and how many more there are. */
export function listed(items: readonly string[], max = 8): string {
  const more = items.length - max;
  return items.slice(0, max).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** A Markdown code block that nothing in `text` can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Joins the pieces that have text, with a blank line between them. */
export function paragraphs(...pieces: (string | false | undefined)[]): string {
  return pieces.filter(Boolean).join('\n\n');
}

/** A run's summary may begin with the model's last reply. This is the rest, which Handrail wrote. */
export function afterReply(summary: string, reply = ''): string {
  const lines = `${reply.trim()}\n`;
  return (`${summary}\n`.startsWith(lines) ? summary.slice(lines.length) : summary).trim();
}
