/** A project whose `add` subtracts. */
export const CALC = {
  'package.json': '{\n  "name": "calc",\n  "scripts": { "test": "node --test" }\n}\n',
  'calc.js': `function add(a, b) {
  return a - b;
}

function mul(a, b) {
  return a * b;
}

module.exports = { add, mul };
`,
  'calc.test.js': `const test = require('node:test');
const assert = require('node:assert');
const { add, mul } = require('./calc');

test('add', () => assert.strictEqual(add(2, 3), 5));
test('mul', () => assert.strictEqual(mul(2, 3), 6));
`,
};

/** The scripted reply that mends it. */
export const FIX = {
  calls: [{ name: 'edit_file', args: { path: 'calc.js', old: 'a - b', new: 'a + b', why: 'add subtracts' } }],
};
