const repeated =
  (unit, start = '') =>
  (length) =>
    (start + unit.repeat(length / unit.length + 1)).slice(0, length);

/** Texts that make a careless matcher quadratic, each as a function of its length. */
export const HOSTILE_MESSAGES = {
  spaces: repeated(' ', 'a'),
  newlines: repeated('\n', 'a'),
  'one word': repeated('a'),
  thanks: repeated('thanks '),
  'short thanks': repeated('thanks. '),
  'success reports': repeated('it works now, '),
  'lead-ins': repeated('please also '),
  questions: repeated('what does it do? '),
  'one question': repeated('the foo ', 'what is '),
  'dotted names': repeated('a.'),
  backticks: repeated('`a', '`'),
  'combining marks': repeated('\u0301\u0316', 'a'),
  Chinese: repeated('谢谢'),
  emoji: repeated('👍'),
  'list items': repeated('1. add x '),
  claims: repeated('i have now also '),
};

export const HOSTILE_REPLIES = {
  braces: repeated('{'),
  'open objects': repeated('{"name":'),
  'open calls': repeated('{"name":"explore","arguments":{"read":["'),
  brackets: repeated('[explore('),
  'call tags': repeated('<tool_call>'),
  'parameter tags': repeated('<parameter=read>', '<function=explore>'),
  'marker tokens': repeated('[TOOL_CALLS]'),
  fences: repeated('```json\n'),
  spaces: repeated(' ', '<tool_call>'),
};
