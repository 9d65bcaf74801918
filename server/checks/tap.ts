const RESULT = /^\s*(not )?ok \d+(?: -)? ?(.*)/;
const SUMMARY =
  /^\s*(?:TAP version|1\.\.\d|# (?:Subtest:|(?:tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) +\d))/;

/** The fields of a result's YAML block, each as its lines. */
function fieldsOf(block: string[]): Map<string, string[]> {
  const fields = new Map<string, string[]>();
  const indent = block[0]?.search(/\S/) ?? 0;
  let current: string[] = [];
  for (const line of block.map((one) => one.slice(indent))) {
    const [, name, value = ''] = /^(\w+): ?(.*)/.exec(line) ?? [];
    if (!name) current.push(line.slice(2));
    else {
      current = value === '' || value === '|-' ? [] : [value];
      fields.set(name, current);
    }
  }
  return fields;
}

/** A failure in the layout of an uncaught error, so that one set of rules reads both. */
function describeFailure(name: string, block: string[]): string[] {
  const fields = fieldsOf(block);
  const get = (key: string): string[] => fields.get(key) ?? [];
  const unquoted = (key: string): string[] =>
    get(key).map((line, _, all) => (all.length > 1 ? line : line.replace(/^(['"`])(.*)\1$/, '$2')));
  if (/subtestsFailed|cancelledByParent/.test(get('failureType').join())) return [];
  const [message = '', ...more] = unquoted('error');
  const [type] = unquoted('name');
  const frames = fields.has('stack') ? get('stack') : fields.has('exitCode') ? [] : unquoted('location');
  const values = ['actual', 'expected', 'operator'].filter(
    (key) => get(key).length === 1 && !get(key)[0]?.includes(': '),
  );
  return [
    `✖ ${name}`,
    ...(message === 'test failed' ? [] : [type ? `${type}: ${message}` : message, ...more]),
    ...frames.map((frame) => `    at ${frame}`),
    ...values.map((key) => `  ${key}: ${get(key)[0]?.replace(/^~$/, 'null')}`),
  ];
}

/** TAP without its passes and bookkeeping. What the tests printed stays. */
export function fromTap(lines: string[]): string[] {
  if (!lines.some((line) => line.startsWith('TAP version'))) return lines;
  const result: string[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const [matched, failed, name = ''] = RESULT.exec(line) ?? [];
    if (!matched) {
      if (!SUMMARY.test(line)) result.push(line.replace(/^\s*# ?/, ''));
      continue;
    }
    const block: string[] = [];
    if (lines[index + 1]?.trim() === '---') {
      const end = lines[++index]?.replace('---', '...');
      while (++index < lines.length && lines[index] !== end) block.push(lines[index] ?? '');
    }
    if (failed && !/# (?:TODO|SKIP)/.test(name)) result.push(...describeFailure(name, block));
  }
  return result;
}
