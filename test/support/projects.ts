import { CALC } from './calc.ts';

const LICENCE = Array.from({ length: 20 }, (_, i) => `// Licence, line ${i + 1}.\n`).join('');
const step = (i) => `/** Step ${i}. */\nfunction step${i}(x) {\n  const y = x + ${i};\n  return y * 2;\n}\n\n`;
const steps = (from, to) => Array.from({ length: to - from }, (_, i) => step(from + i)).join('');

/** One node:test file. `tests` maps each test's name to its body. */
export const testFile = (head, tests) =>
  `const test = require('node:test');\nconst assert = require('node:assert');\n${head}\n\n${Object.entries(tests)
    .map(([name, body]) => `test('${name}', () => {\n  ${body}\n});\n`)
    .join('')}`;

export const DISCOUNT = `function discount(price, percent) {
  const share = percent / 100;
  return price + price * share;
}`;

/** 1,200 lines under a licence header. `discount`, far down, adds; the failing test reaches it through `checkout`. */
export const LONG_FILE = {
  '.handrail.json': '{ "check": "node --test" }\n',
  'lib/shop.js': `${LICENCE}\n${steps(0, 160)}/** The price after a reduction. */\n${DISCOUNT}\n\n${steps(160, 200)}function checkout(price, percent) {
  return percent ? discount(price, percent) : price;
}

module.exports = { checkout, step1 };
`,
  'test/shop.test.js': testFile("const { checkout, step1 } = require('../lib/shop');", {
    'full price': 'assert.strictEqual(checkout(80, 0), 80);',
    'a quarter off': 'assert.strictEqual(checkout(80, 25), 60);',
    'first step': 'assert.strictEqual(step1(1), 4);',
  }),
};

const service = (name) => ({
  [`packages/${name}/package.json`]: `{ "name": "${name}", "scripts": { "test": "node --test" } }\n`,
  [`packages/${name}/index.js`]: 'exports.version = 1;\n',
  [`packages/${name}/index.test.js`]: testFile('', { version: "assert.strictEqual(require('./index').version, 1);" }),
});

/** An npm workspace of two green packages, with no check at its root. */
export const PACKAGES = {
  'package.json': '{ "private": true, "workspaces": ["packages/*"] }\n',
  ...service('api'),
  ...service('web'),
};

/** The calculator, beside a test that fails whatever is done to it. */
export const ALREADY_RED = {
  ...CALC,
  'db.test.js': testFile('', { 'needs a database': "throw new Error('no database');" }),
};
