import { WINDOWS } from '../../base/shell.ts';
import { withTree } from '../grammars.ts';
import { type Script, simple } from './script.ts';
import { readScript } from './tree.ts';

const PLAIN_WORD = /^[\w@+=:,./-]+$/;
const KEYWORD = /^(?:if|then|else|elif|fi|for|while|until|do|done|case|esac|function|select|export|declare|local)$/;

/** Words joined by `&&`, as most commands are, need no parser. */
function parsePlain(text: string): Script | undefined {
  const chain = text.split(' && ').map((part) => part.split(' ').filter(Boolean));
  const isPlain = ([first, ...rest]: string[]): boolean =>
    first !== undefined &&
    !first.includes('=') &&
    !KEYWORD.test(first) &&
    [first, ...rest].every((word) => PLAIN_WORD.test(word));
  return chain.every(isPlain) ? { commands: chain.map(simple), shape: 'chain' } : undefined;
}

/** The bash that does what a cmd.exe line does, as far as the rules care. */
export function fromCmd(text: string): string {
  return text
    .replaceAll('\\', '/')
    .replace(/\^(.)/gs, '$1')
    .replace(/['#`]/g, '_')
    .replace(/%USERPROFILE%/gi, '$HOME')
    .replace(/%\w+(?::[^%]{0,80})?%/g, '$UNKNOWN')
    .replace(/> ?nul\b/gi, '>/dev/null');
}

export async function parseScript(given: string): Promise<Script> {
  const text = WINDOWS ? fromCmd(given) : given;
  return parsePlain(text) ?? withTree('bash', text, (root) => readScript(root, text));
}
