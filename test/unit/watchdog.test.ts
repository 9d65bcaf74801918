import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SpecialTokens } from '../../server/models/special-tokens.ts';
import { Watchdog } from '../../server/models/watchdog.ts';

const lines = (n, line) => Array.from({ length: n }, (_, index) => line(index)).join('\n');
const PARAGRAPH = lines(20, (n) => `Step ${n} is to look at module ${n * 7} once more.`);
const LOCKFILE = readFileSync(new URL('../../package-lock.json', import.meta.url), 'utf8');

test.each([
  ['one character', '!'.repeat(1200)],
  ['blank lines', '\n'.repeat(1200)],
  ['escaped newlines', '\\n'.repeat(600)],
  ['a word', 'the '.repeat(500)],
  ['a line of code', 'console.log("x");\n'.repeat(120)],
  ['Chinese', '我来修复这个问题。'.repeat(200)],
  ['a paragraph', PARAGRAPH.repeat(8)],
  ['numbers with no rows', '0, '.repeat(3000)],
  ['rows without end', '0,0,0,0\n'.repeat(4000)],
  ['a loop after much sound text', LOCKFILE.slice(0, 70_000) + 'import os\n'.repeat(200)],
  ['a loop that is followed by an ending', `${'import os\n'.repeat(300)}${PARAGRAPH}`],
])('cuts %s', (_, text) => {
  expect(new Watchdog(true).push(text)).toBe(true);
  expect(new Watchdog(false).push(text)).toBe(true);
});

test.each([
  ['a table', lines(500, (n) => `| ${n} | item | 0 | yes |`)],
  ['a 64 by 64 zero matrix', lines(64, () => `  [${Array(64).fill(0).join(', ')}],`)],
  ['the same as JSON', JSON.stringify(lines(64, () => `[${Array(32).fill('0.0f').join(', ')}],`))],
  ['a board of nulls', lines(19, () => `[${Array(19).fill('null').join(', ')}],`)],
  ['a zeroed buffer', '0x00, '.repeat(512)],
  ['similar tests', lines(200, (n) => `test('adds ${n}', () => {\n  expect(add(${n}, 1)).toBe(${n + 1});\n});`)],
  ['a map in ASCII', lines(60, () => `#${'.'.repeat(78)}#`)],
  ['rules', lines(5, (n) => `${'='.repeat(120)}\nPart ${n}`)],
  ['a form in a code block', `\`\`\`html\n${'<td class="cell"></td>\n'.repeat(42)}\`\`\``],
  ['a lockfile', LOCKFILE],
])('passes %s', (_, text) => {
  expect(new Watchdog(true).push(text)).toBe(false);
  expect(new Watchdog(false).push(text)).toBe(false);
});

test('holds prose after a code block to the limit of prose, and a block inside a block to that of code', () => {
  const again = 'The index is the index into the tuple of parts.\n'.repeat(20);
  expect(new Watchdog(false).push(`\`\`\`py\nx = 1\n\`\`\`\n${again}`)).toBe(true);
  expect(new Watchdog(false).push(`\`\`\`py\nx = 1\n${again}`)).toBe(false);
  expect(new Watchdog(false).push(`\`\`\`\`md\n\`\`\`py\nx = 1\n\`\`\`\n${again}`)).toBe(false);
});

test('passes a copy of a repetitive file, but not more than the file has', () => {
  const file = 'log("tick");\n'.repeat(300);
  expect(new Watchdog(true, [file]).push(file)).toBe(false);
  expect(new Watchdog(true, [file]).push(JSON.stringify(file))).toBe(false);
  expect(new Watchdog(true, [file]).push(file.repeat(3))).toBe(true);
});

test('catches any repeated sentence, however it is chunked', () => {
  const property = fc.property(fc.lorem({ maxCount: 40 }), fc.integer({ min: 1, max: 300 }), (unit, size) => {
    const watchdog = new Watchdog(false);
    const chunks = `${unit}. `.repeat(Math.ceil(4000 / unit.length)).match(new RegExp(`.{1,${size}}`, 'g'));
    return chunks.some((chunk) => watchdog.push(chunk));
  });
  fc.assert(property, { seed: 1 });
});

test('special tokens are hidden from the server and restored exactly, whole or streamed', () => {
  const part = fc.constantFrom('<|im_end|>', '<end_of_turn>', '<｜end▁of▁sentence｜>', '<¦', '<', '¦', '<|>', 'a\n');
  const property = fc.property(fc.array(part), (parts) => {
    const content = parts.join('');
    const special = new SpecialTokens([{ role: 'tool', content }]);
    const shown = special.messages[0].content;
    expect(shown).not.toMatch(/<\|im_end\|>|<end_of_turn>|<｜/);
    expect(special.restore(shown)).toBe(content);
    expect([...shown].map((piece) => special.restorePiece(piece)).join('')).toBe(content);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a file's tokens are marked in the model's earlier calls too, and its own markers are not", () => {
  const calls = [{ name: 'edit_file', args: { old: '<|im_end|>' } }];
  const { messages } = new SpecialTokens([
    { role: 'tool', content: '<|im_end|>' },
    { role: 'assistant', content: '<|tool_call_start|>', calls },
  ]);
  expect(messages[1]).toMatchObject({ content: '<|tool_call_start|>', calls: [{ args: { old: '<¦|im_end|>' } }] });
});
