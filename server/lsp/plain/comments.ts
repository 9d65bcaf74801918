export interface Comment {
  /** From 0. */
  line: number;
  text: string;
}

const OPENING =
  /(?:^|[\s;,{}()])(?:\/\/[/!]?|#{1,3}|--|;{1,4}|\/\*{1,2}|<!--|%{1,2}|\(\*|\{-|\{#)[ \t]{0,8}ai:|^[ \t]*[*"'!][ \t]{1,8}ai:/i;
const CLOSING = /(?:\*\/\}?|-->|\*\)|-\}|#\})$/;

/** The requests that a file's `ai:` comments hold. */
export function aiComments(text: string): Comment[] {
  if (!/ai:/i.test(text)) return [];
  return text.split(/\r\n?|\n/).flatMap((content, line) => {
    const opening = OPENING.exec(content);
    if (!opening) return [];
    const rest = content.slice(opening.index + opening[0].length).trim();
    const request = rest.replace(CLOSING, '').trim();
    return request ? [{ line, text: request }] : [];
  });
}
