import { execFile } from 'node:child_process';
import { parse } from 'node:path';
import { promisify } from 'node:util';
import { plain } from '../../../shared/text.ts';

const TYPESCRIPT = ['typescript-language-server'];

/** The languages that are set up by default, with the servers that Helix 25.07 gives them. */
export const DEFAULT_SERVERS: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    bash: ['bash-language-server'],
    c: ['clangd'],
    'c-sharp': ['omnisharp'],
    cpp: ['clangd'],
    css: ['vscode-css-language-server'],
    go: ['gopls', 'golangci-lint-lsp'],
    html: ['vscode-html-language-server', 'superhtml'],
    java: ['jdtls'],
    javascript: TYPESCRIPT,
    json: ['vscode-json-language-server'],
    jsx: TYPESCRIPT,
    kotlin: ['kotlin-language-server'],
    lua: ['lua-language-server'],
    markdown: ['marksman', 'markdown-oxide'],
    php: ['intelephense'],
    python: ['ty', 'ruff', 'jedi', 'pylsp'],
    ruby: ['ruby-lsp', 'solargraph'],
    rust: ['rust-analyzer'],
    swift: ['sourcekit-lsp'],
    toml: ['taplo', 'tombi'],
    tsx: TYPESCRIPT,
    typescript: TYPESCRIPT,
    yaml: ['yaml-language-server', 'ansible-language-server'],
    zig: ['zls'],
  }),
);

async function health(language: string): Promise<string | undefined> {
  // Some distributions call it `helix`. It runs outside any project, whose `.helix` folder would change the answer.
  for (const program of ['hx', 'helix']) {
    const options = { cwd: parse(process.cwd()).root, timeout: 20_000 };
    const ran = await promisify(execFile)(program, ['--health', language], options).catch(() => undefined);
    if (ran) return plain(ran.stdout);
  }
  return undefined;
}

/** The servers that the installed Helix runs for a language. Undefined if it is missing or does not say. */
export async function installedServers(language: string): Promise<string[] | undefined> {
  const list = (await health(language))?.match(/^Configured language servers:.*((?:\n {2}.*)*)/m)?.[1];
  const names = list
    ?.split('\n')
    .slice(1)
    .map((line) => /^ {2}\S ([^\s:'\\/]+): /.exec(line)?.[1]);
  return names?.every((name) => name !== undefined) ? names : undefined;
}
