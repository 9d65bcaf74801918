import { expect, test } from 'vitest';
import { droppedLines } from '../../server/code/dropped-lines.ts';

test.each([
  ['an adjusted line', 'return a - b', 'return a + b', []],
  ['another constant', 'return True', 'return False', []],
  ['moved and indented lines', 'a()\nb()', 'if x:\n  b()\n  a()', []],
  ['a comment or a bracket', '# why\nf(\n)', 'f(', []],
  ['a deleted line', 'lock()\nwork()', 'work()', ['lock()']],
  ['a line written over', 'self.queue.rotate(-1)\nreturn x', 'items[k] = v\nreturn x', ['self.queue.rotate(-1)']],
])('%s', (_, before, after, dropped) => {
  expect(droppedLines(before, after)).toEqual(dropped);
});
