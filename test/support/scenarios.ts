import { CALC } from './calc.ts';

const GREEN = { ...CALC, 'calc.js': CALC['calc.js'].replace('a - b', 'a + b') };

const SHOP = {
  'package.json': CALC['package.json'].replace('calc', 'shop'),
  'src/price.js': 'function total(price, count) {\n  return price * count;\n}\n\nmodule.exports = { total };\n',
  'src/cart.js': `const { total } = require('./price');

function cartSum(items) {
  return items.reduce((sum, item) => sum + total(item.price, item.count), 0);
}

module.exports = { cartSum };
`,
  'cart.test.js': `const assert = require('node:assert');
const { cartSum } = require('./src/cart');

require('node:test')('sums', () => assert.strictEqual(cartSum([{ price: 2, count: 3 }]), 6));
`,
};

const WORDS = {
  'words.py':
    'def count_words(text):\n    return len(text.split(","))\n\n\ndef shout(text):\n    return text.upper()\n',
  'test_words.py': `from words import count_words

assert count_words("one two three") == 3
print("ok")
`,
};

const PAGE = {
  'index.html': '<!doctype html>\n<link rel="stylesheet" href="style.css">\n<h1>Bakery</h1>\n<button>Order</button>\n',
  'style.css': 'h1 {\n  color: black;\n}\n\nbutton {\n  background: grey;\n}\n',
};

const CONFIG = { 'config.json': '{\n  "name": "shop",\n  "port": 3000,\n  "debug": false\n}\n' };
const EMPTIED = { ...GREEN, 'calc.js': GREEN['calc.js'].replace('a * b', 'a.times(b)') };

/** Everyday requests, each with its project and any flags. test/live/record.ts plays them to a real model. */
export const SCENARIOS = {
  fix: [CALC, 'Fix the failing test in calc.js'],
  vague: [CALC, 'the tests fail'],
  crash: [EMPTIED, 'npm test throws a TypeError, please fix it'],
  thanks: [GREEN, 'It all works now, thank you'],
  'add-function': [GREEN, 'Add a function sub(a, b) to calc.js and export it'],
  'add-test': [GREEN, 'Add a test that add(0, 0) is 0 to calc.test.js'],
  'two-jobs': [CALC, '1. Fix add in calc.js\n2. Create hello.js that prints hello'],
  rename: [SHOP, 'Rename the function total to lineTotal in src/price.js and src/cart.js'],
  comment: [GREEN, 'Add a JSDoc comment to mul in calc.js'],
  explain: [SHOP, 'What does cartSum do?'],
  where: [SHOP, 'Which file defines total?'],
  why: [CALC, 'Why does the test fail?'],
  plan: [SHOP, 'Add a 10% discount to the cart', '--mode', 'plan'],
  'ask-mode': [CALC, 'Fix the failing test in calc.js', '--mode', 'ask'],
  'run-green': [GREEN, 'Run the tests'],
  'run-red': [CALC, 'Run the tests'],
  'new-file': [{}, 'Create greet.py with a function greet(name) that returns a greeting'],
  readme: [GREEN, 'Write a short README.md for this project'],
  config: [CONFIG, 'Change the port to 8080 in config.json'],
  delete: [{ ...GREEN, 'old.js': 'module.exports = {};\n' }, 'Delete old.js'],
  remove: [{ 'words.py': WORDS['words.py'] }, 'Remove the function shout from words.py'],
  python: [WORDS, 'Fix the failing test'],
  css: [PAGE, 'Make the button green'],
  html: [PAGE, 'Change the heading to "Corner Bakery"'],
};
