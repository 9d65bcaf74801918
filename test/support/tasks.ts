const LANGUAGES = {
  JavaScript: {
    declaration: 'const double = (n) => {\n',
    buggy_solution: '  return n * 3\n}\n',
    canonical_solution: '  return n + n\n}\n',
    test: 'const testDouble = () => {\n  console.assert(double(2) === 4)\n}\n\ntestDouble()\n',
  },
  Python: {
    declaration: 'def double(n):\n',
    buggy_solution: '    return n * 3\n',
    canonical_solution: '    return n + n\n',
    test: 'def check(double):\n    assert double(2) == 4\n\ncheck(double)',
  },
};

/** The text of a file in HumanEvalFix's format, in which every `double` triples. */
export function taskFile(problems, languages = Object.keys(LANGUAGES)) {
  const line = (name, n) =>
    JSON.stringify({ task_id: `${name}/${n}`, prompt: LANGUAGES[name].declaration, ...LANGUAGES[name] });
  return languages.flatMap((name) => Array.from({ length: problems }, (_, n) => line(name, n))).join('\n');
}
