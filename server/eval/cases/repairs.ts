import { npmManifest, PASSED, PYTHON, repairCase } from '../case.ts';

export const PYTHON_PROJECT = repairCase({
  id: 'python',
  request: 'The tests fail. Find the cause and fix it.',
  check: `${PYTHON} test_stock.py`,
  sources: {
    'stock/__init__.py': '',
    'stock/shelf.py': `class Shelf:
    def __init__(self):
        self.counts = {}

    def add(self, item, count):
        self.counts[item] = count

    def take(self, item, count):
        if self.counts.get(item, 0) < count:
            raise ValueError(f"not enough {item}")
        self.counts[item] -= count
`,
    'stock/report.py': `def running_low(shelf, limit):
    return sorted(item for item, count in shelf.counts.items() if count < limit)
`,
  },
  tests: {
    'test_stock.py': `from stock.report import running_low
from stock.shelf import Shelf

shelf = Shelf()
shelf.add("bolt", 4)
shelf.add("bolt", 3)
assert shelf.counts["bolt"] == 7, "a second delivery adds to the first"
shelf.add("nut", 6)
shelf.take("nut", 5)
assert running_low(shelf, 5) == ["nut"]
print("${PASSED}")
`,
  },
});

export const C_PROJECT = repairCase({
  id: 'c',
  request: 'Fix the bug in ring.c so that `make test` passes.',
  check: 'make test',
  sources: {
    'ring.h': `#define RING_SIZE 3

struct ring { int items[RING_SIZE]; int first; int count; };

int ring_push(struct ring *r, int item);
int ring_pop(struct ring *r);
`,
    'ring.c': `#include "ring.h"

/* Returns 0 when the ring is full. */
int ring_push(struct ring *r, int item) {
  if (r->count == RING_SIZE) return 0;
  r->items[(r->first + r->count) % RING_SIZE] = item;
  r->count++;
  return 1;
}

int ring_pop(struct ring *r) {
  int item = r->items[r->first];
  r->first = (r->first + 1) % RING_SIZE;
  return item;
}
`,
  },
  tests: {
    '.gitignore': 'test_ring\n',
    Makefile: 'test:\n\t$(CC) -o test_ring test_ring.c ring.c\n\t./test_ring\n',
    'test_ring.c': `#include <assert.h>
#include <stdio.h>
#include "ring.h"

int main(void) {
  struct ring r = {0};
  for (int i = 1; i <= 3; i++) assert(ring_push(&r, i));
  assert(!ring_push(&r, 4));
  assert(ring_pop(&r) == 1);
  assert(r.count == 2);
  assert(ring_push(&r, 4));
  for (int i = 2; i <= 4; i++) assert(ring_pop(&r) == i);
  puts("${PASSED}");
  return 0;
}
`,
  },
});

export const SEVERAL_FILES = repairCase({
  id: 'several-files',
  request: 'Rename the function `fmt` in money.js to `formatPrice`, and update every file that uses it.',
  check: 'npm test',
  sources: {
    'money.js': `function fmt(cents) {
  return '$' + (cents / 100).toFixed(2);
}

module.exports = { fmt };
`,
    'cart.js': `const { fmt } = require('./money');

function cartTotal(items) {
  return fmt(items.reduce((sum, item) => sum + item.cents, 0));
}

module.exports = { cartTotal };
`,
    'receipt.js': `const { fmt } = require('./money');

function receiptLine(item) {
  return item.name + ' ' + fmt(item.cents);
}

module.exports = { receiptLine };
`,
  },
  tests: {
    'package.json': npmManifest('node shop.test.js'),
    'shop.test.js': `const assert = require('node:assert');
const money = require('./money');
const { cartTotal } = require('./cart');
const { receiptLine } = require('./receipt');

assert.deepStrictEqual(Object.keys(money), ['formatPrice']);
assert.strictEqual(money.formatPrice(5), '$0.05');
assert.strictEqual(cartTotal([{ cents: 150 }, { cents: 275 }]), '$4.25');
assert.strictEqual(receiptLine({ name: 'Tea', cents: 300 }), 'Tea $3.00');
console.log('${PASSED}');
`,
  },
});
