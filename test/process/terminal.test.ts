import { spawn } from 'node:child_process';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { plain } from '../../shared/text.ts';
import { BIN, handrail } from '../support/cli.ts';
import { CALC, FIX, project } from '../support/project.ts';
import { call, ollama } from '../support/scripted-ollama.ts';

const HANDRAIL = `"${process.execPath}" "${BIN}"`;
const PATIENCE = { timeout: 60_000, interval: 20 };
const paste = (text) => `\x1b[200~${text}\x1b[201~`;

/** A shell command on a real terminal, which util-linux's `script` provides. */
function terminal(p, command, env = {}) {
  const child = spawn('script', ['-qec', `stty cols 100 rows 40; ${command}`, '/dev/null'], {
    cwd: p.root,
    env: { ...p.env, TERM: 'xterm', NO_COLOR: '', ...env },
  });
  onTestFinished(() => child.kill('SIGKILL'));
  let screen = '';
  let read = 0;
  child.stdout.setEncoding('utf8').on('data', (text) => {
    screen += text;
  });
  const type = (keys) => new Promise((resolve) => child.stdin.write(keys, resolve));
  /** Waits for `text`, after whatever was waited for before. */
  async function shows(text) {
    await vi.waitFor(() => expect(plain(screen).slice(read)).toContain(text), PATIENCE);
    read = plain(screen).indexOf(text, read) + text.length;
  }
  return {
    screen: () => screen,
    code: new Promise((resolve) => child.on('close', resolve)),
    type,
    shows,
    answer: (keys) => shows('[y]es').then(() => type(keys)),
    send: (keys, text) => type(keys).then(() => shows(text)),
  };
}

const runOn = (p, server, env) => terminal(p, `exec ${HANDRAIL} run --host ${server.url} "Fix calc.js"`, env);
const sessionOn = (p, server, rest = '') => terminal(p, `exec ${HANDRAIL} --host ${server.url} --review off ${rest}`);

describe.runIf(process.platform === 'linux')('run, on a terminal', () => {
  test('approvals show the diff or the command, and a reason for no reaches the model', async () => {
    const server = await ollama([FIX, FIX]);
    const session = runOn(project(CALC), server);
    for (const keys of ['n, think again\r', 'what\r', 'y\r', 'yes\r']) await session.answer(keys);
    expect(await session.code).toBe(0);
    expect(server.told(1)).toContain('think again');
    expect(session.screen()).toContain('\x1b[32m+  return a + b;');
    expect(session.screen()).toContain('$ npm test');
  });

  test('what was typed ahead answers nothing, Ctrl-C at a question stops the run, and NO_COLOR is respected', async () => {
    const p = project(CALC);
    const server = await ollama([() => session.type('y\ry\ry').then(() => FIX), FIX]);
    const session = runOn(p, server, { NO_COLOR: '1' });
    // With a `y` left over, this would read as a yes.
    await session.answer('\r');
    await session.answer('\x03');
    expect(await session.code).toBe(130);
    expect(server.told(1)).toContain('Denied');
    expect(p.read('calc.js')).toBe(CALC['calc.js']);
    expect(session.screen()).toContain('cancelled');
    expect(session.screen()).not.toMatch(/\[\d+m/);
  });

  test('--stdin attaches a pipe, and questions still reach the keyboard', async () => {
    const p = project();
    const server = await ollama([call('write_file', { path: 'a.txt', content: 'A\n' })]);
    const session = terminal(
      p,
      `echo PIPED | ${HANDRAIL} run --stdin --review off --host ${server.url} "Create a.txt from this"`,
    );
    await session.answer('y\r');
    await session.code;
    expect([server.told(0), p.read('a.txt')]).toEqual([expect.stringContaining('```\nPIPED\n```'), 'A\n']);
  });

  test('a mistyped command, or a session with no terminal, is a usage error', async () => {
    const p = project();
    const session = terminal(p, `${HANDRAIL} doctr; ${HANDRAIL} rnu "Fix it"`);
    expect(await session.code).toBe(2);
    expect(session.screen()).toMatch(/Unknown command "doctr"\. See handrail --help\..*Unknown command "rnu"/s);
    expect(await handrail(p, ['Fix it'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Unknown command'),
    });
    expect(await handrail(p, ['run', '--stdin', 'Review this'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('is empty'),
    });
  });
});

describe.runIf(process.platform === 'linux')('a session', () => {
  test('has completion, several lines, paste, history, streamed Markdown, and Ctrl-C', async () => {
    const p = project({ 'src/my notes.txt': 'NOTED\n', 'src/other.txt': '' });
    const streamed = { text: '# Title\nIt is **bold**.\x1b]0;title\x07\nAnd there is more to come, ', hang: true };
    const server = await ollama([streamed, 'Second.', 'Third.'], { models: [{ name: 'one:4b' }, { name: 'two:8b' }] });
    const session = sessionOn(p, server, '--model one:4b --mode ask');
    await session.shows('/help');
    await session.send('What is in @sr\t', '@src/other.txt');
    await session.type('\x03');
    await session.send('What is in @my\t', '@"src/my notes.txt" ');
    await session.send('and\\\rhere\x1b\r?\r', 'It is bold.');
    expect(server.told(0)).toMatch(/NOTED.*What is in @"src\/my notes.txt" and\nhere\n\?$/s);
    expect(session.screen()).toContain('\x1b[1mbold\x1b[0m');
    expect(session.screen()).not.toContain('\x1b]0;');
    await session.send('\x03', 'cancelled');

    const lines = Array.from({ length: 30 }, (_, i) => `line ${i}`);
    await session.send(`What is this? ${paste(lines.join('\r'))}`, '[pasted text 1: 30 lines]');
    await session.send('\r', 'Second.');
    expect(server.told(1)).toContain(`What is this? ${lines.join('\n')}`);
    await session.send('/context\r', 'of 32768 tokens');
    await session.send('/model tw\r', 'uses two:8b');
    await session.send('/new\r', 'new conversation');
    await session.send(`${'\x1b[A'.repeat(4)}\r`, 'Third.');
    expect([
      server.requests[2].model,
      server.told(2).includes('line 29'),
      server.prompt(2).includes('Second.'),
    ]).toEqual(['two:8b', true, false]);
    await session.send('/resume 2\r', 'Second.');
    await session.send('/nope\r', 'no command or skill /nope');
    await session.type('\x04');
    expect(await session.code).toBe(0);
    expect(session.screen().lastIndexOf('\x1b[?2004l')).toBeGreaterThan(session.screen().lastIndexOf('\x1b[?2004h'));
  });

  test('steers, keeps typing out of its questions, takes an edit in part, and undoes and redoes', async () => {
    const before = `first\n${'middle\n'.repeat(20)}last\n`;
    const p = project({
      'a.txt': before,
      '.agents/skills/greet/SKILL.md': '---\nname: greet\ndescription: Greets.\n---\nSay SKILLFUL.\n',
    });
    const write = call('write_file', {
      path: 'a.txt',
      content: before.replace('first', 'FIRST').replace('last', 'LAST'),
    });
    const server = await ollama([() => session.send('y\rkeep it short\ry', 'reads that').then(() => write)]);
    const session = sessionOn(p, server, '"Change a.txt"');
    for (const keys of ['h\r', 'y\r', 'n\r']) await session.answer(keys);
    await session.shows('unverified');
    expect(p.read('a.txt')).toBe(before.replace('first', 'FIRST'));
    expect(server.told(1)).toContain('The user adds: keep it short');

    // The `y` that was being typed is still there.
    await session.send('\x7f/diff\r', '+FIRST');
    await session.send('/undo\r', '-FIRST');
    expect(p.read('a.txt')).toBe(before);
    await session.send('/redo\r', '+FIRST');
    await session.send('/mode ask\r', 'ask mode');
    await session.send('/gre\t', '/greet ');
    await session.send('\r', 'Done.');
    expect(JSON.stringify(server.requests.at(-1))).toContain('SKILLFUL');
    expect(server.requests.at(-1).tools.map((tool) => tool.function.name)).not.toContain('write_file');
    await session.type('/exit\r');
    expect(await session.code).toBe(0);
  });
});
