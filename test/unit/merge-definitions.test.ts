import { expect, test } from 'vitest';
import { mergeDefinitions } from '../../server/code/merge-definitions.ts';
import { definedNames } from '../../server/code/outline.ts';
import { CALC } from '../support/calc.ts';

const JS = CALC['calc.js'];
const ADD = 'function add(a, b) {\n  return a + b;\n}\n';
const FIXED = JS.replace('a - b', 'a + b');
const PY =
  '"""Sums."""\n\n\n@cache\ndef add(a, b):\n    """Adds."""\n    return a - b\n\n\ndef mul(a, b):\n    return a * b\n';
const PY_CLASS = 'class Cart(Base):\n\tdef total(self):\n\t\treturn 0\n\n\tdef size(self):\n\t\treturn 1\n';
const JS_CLASS =
  'export class Cart extends Base {\n  total() {\n    return 0;\n  }\n\n  size() {\n    return 1;\n  }\n}\n';
const GO = 'package calc\n\n// Add adds.\nfunc Add(a, b int) int {\n\treturn a - b\n}\n';
const JAVA = 'class A {\n    public int add(int a, int b) {\n        return a - b;\n    }\n}\n';

test.each([
  ['one function', 'a.js', JS, ADD, FIXED],
  ['other indentation', 'a.js', JS, ADD.replace('  ', '    '), FIXED],
  [
    'examples, tests and narrower exports are left out',
    'a.js',
    JS,
    `// calc.js\nconst assert = require('assert');\n// Corrected function\n${ADD}const sum = add(2, 3);\nconsole.log(sum);\nfunction testAdd() { assert(sum); }\nmodule.exports = { add };`,
    FIXED,
  ],
  ['an example that shares a name', 'a.js', `let n = 0;\n${JS}`, `${ADD}let n = add(1, 2);`, `let n = 0;\n${FIXED}`],
  ['a hollow neighbour', 'a.js', JS, `${ADD}function mul(a, b) {\n  // ...\n}`, FIXED],
  [
    'a new function and wider exports',
    'a.js',
    JS,
    `${ADD}function neg(a) {\n  return -a;\n}\nmodule.exports = { add, mul, neg };`,
    FIXED.replace('function mul', 'function neg(a) {\n  return -a;\n}\n\nfunction mul').replace('mul }', 'mul, neg }'),
  ],
  [
    'a constant and an import that the function needs',
    'a.js',
    "import { a } from 'x';\n\n/** Doc. */\nexport const f = () => a;\n",
    "import { a, b } from 'x';\nimport { c } from 'y';\nconst K = 2;\nconst f = () => a + b + c + K;",
    "import { a, b } from 'x';\nimport { c } from 'y';\n\nconst K = 2;\n\n/** Doc. */\nexport const f = () => a + b + c + K;\n",
  ],
  [
    'decorator and docstring stay',
    'a.py',
    PY,
    'import math\nimport unittest\ndef add(a, b):\n  return math.fsum([a, b])\n\nprint(add(1, 2))',
    PY.replace('a - b', 'math.fsum([a, b])').replace('Sums."""', 'Sums."""\n\nimport math'),
  ],
  ['a lone Python method', 'a.py', PY_CLASS, '    def total(self):\n        return 5', PY_CLASS.replace('0', '5')],
  [
    'a partial Python class',
    'a.py',
    PY_CLASS,
    'class Cart:\n    # ...\n    def total(self):\n        return 5\n    def size(self):\n        ...',
    PY_CLASS.replace('0', '5'),
  ],
  ['a lone method', 'a.ts', JS_CLASS, 'total() {\n  return 5;\n}', JS_CLASS.replace('0', '5')],
  ['a method given as a function', 'a.js', JS_CLASS, 'function total() {\n  return 5;\n}', JS_CLASS.replace('0', '5')],
  [
    'a class with only a new method',
    'a.js',
    JS_CLASS,
    'class Cart {\n  // ...\n  clear() {\n    this.n = 0;\n  }\n}',
    JS_CLASS.replace(/}\n$/, '\n  clear() {\n    this.n = 0;\n  }\n}\n'),
  ],
  [
    'Go',
    'a.go',
    GO,
    'import "fmt"\nfunc Add(a, b int) int {\n    return a + b\n}\nfunc main() { fmt.Println(1) }',
    GO.replace('-', '+'),
  ],
  ['Rust keeps pub', 'a.rs', 'pub fn f() -> u8 { 0 }\n', 'fn f() -> u8 { 1 }', 'pub fn f() -> u8 { 1 }\n'],
  ['Java', 'A.java', JAVA, 'int add(int a, int b) {\n    return a + b;\n}', JAVA.replace('-', '+')],
  [
    'C',
    'a.c',
    'int *f(void) { return 0; }\nint g;\n',
    'int *f(void) { return &g; }',
    'int *f(void) { return &g; }\nint g;\n',
  ],
  ['text outside ASCII', 'a.js', `// 报告 😀\n\n${JS}`, ADD, `// 报告 😀\n\n${FIXED}`],
])('merges: %s', async (_name, path, current, block, expected) => {
  expect((await mergeDefinitions(path, current, block))?.text).toBe(expected);
});

test.each([
  ['does not parse', 'a.js', JS, 'function add(a, b) {\n  return a +'],
  ['shares no name', 'a.js', JS, 'function sub(a, b) { return a - b; }'],
  ['only calls', 'a.js', JS, 'console.log(add(1, 2));'],
  ['gives a function twice', 'a.js', JS, ADD + ADD],
  ['fits two classes', 'a.js', 'class A { f() { a(); } }\nclass B { f() { b(); } }\n', 'f() { c(); }'],
  ['cannot be a default export', 'a.js', 'export default function f() {}\n', 'const f = () => 1;'],
  ['has no grammar', 'a.txt', JS, ADD],
])('gives nothing for a block that %s', async (_name, path, current, block) => {
  expect(await mergeDefinitions(path, current, block)).toBeUndefined();
});

test('names what was replaced and what is defined', async () => {
  expect((await mergeDefinitions('a.js', JS, ADD)).replaced).toEqual(['add']);
  expect(await definedNames('a.js', `const n = 1;\nconst f = () => n;\n${JS}`)).toEqual(['f', 'add', 'mul']);
  expect(await definedNames('a.py', PY_CLASS)).toEqual(['Cart', 'total', 'size']);
});
