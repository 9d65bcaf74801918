import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { plain } from '../../shared/text.ts';
import { grammarFor } from '../code/grammars.ts';
import { readSmall } from '../code/manifests.ts';
import { shorten } from '../commands/output.ts';
import { resolvePath } from '../workspace/paths.ts';
import { FOREIGN_FRAME, FRAME, LOCATED, NOISE, tidy, withoutRepetition } from './runner-output.ts';
import { fromTap } from './tap.ts';

/** Frames kept of one stack: where it broke, and who called. */
const MAX_FRAMES = 3;
/** Lines after which source is no longer looked up, since they will be clipped. */
const MAX_LOOKUPS = 300;

/** `text` with the workspace's own path left out. */
export function relativize(text: string, root: string): string {
  return [`${pathToFileURL(root).href}/`, `${root}/`, `${root}\\`].reduce(
    (result, prefix) => result.replaceAll(prefix, ''),
    text,
  );
}

interface Source {
  place: string;
  code: string;
}

/** A line of the project's own code; undefined for any other place. */
function sourceAt(root: string, folder: string, file: string, line: string): Source | undefined {
  try {
    const { path } = resolvePath(root, file.startsWith('file:') ? file : resolve(folder, file));
    const foreign = /(?:^|\/)(?:node_modules|site-packages)\//.test(path) || !grammarFor(path);
    const code = foreign ? undefined : readSmall(root, path)?.split('\n')[Number(line) - 1];
    return code === undefined ? undefined : { place: `${path}:${line}`, code: shorten(plain(code).trim(), 160) };
  } catch {
    return undefined;
  }
}

/** Takes a runner's lines one by one, and keeps those that say what failed. */
class Digest {
  readonly kept: string[] = [];
  /** Source lines of the current failure, which the runner may print once more. */
  private quoted = new Set<string>();
  /** The project's frames in the current stack. */
  private frames = 0;
  private afterPythonFrame = false;
  /** The fields that Node prints after a failed assertion. */
  private values = new Map<string, string>();

  constructor(
    private readonly root: string,
    private readonly folder: string,
  ) {}

  add(raw: string): void {
    const line = raw.trim();
    const isPythonSource = this.afterPythonFrame && raw.startsWith('    ');
    this.afterPythonFrame = line.startsWith('File "');
    const [, key, value] = /^ {2,}(actual|expected|operator): (.*?),?$/.exec(raw) ?? [];
    const [, file, number] = FRAME.map((pattern) => pattern.exec(line)).find(Boolean) ?? [];
    if (key && value && this.frames > 0) this.assertionField(key, value);
    else if (file && number) this.frame(file, number);
    else if (!isPythonSource && !this.quoted.has(line) && !this.isNoise(raw)) this.message(line);
  }

  private isNoise(raw: string): boolean {
    const line = raw.trim();
    const banner = this.kept.length === 0 && /^[>$] /.test(line);
    const closesFields = line === '}' && this.frames > 0;
    return banner || closesFields || FOREIGN_FRAME.test(raw) || NOISE.some((pattern) => pattern.test(line));
  }

  private source(file: string, number: string): Source | undefined {
    const source = this.kept.length < MAX_LOOKUPS ? sourceAt(this.root, this.folder, file, number) : undefined;
    if (!source || this.quoted.has(source.code)) return undefined;
    this.quoted.add(source.code);
    return source;
  }

  private frame(file: string, number: string): void {
    const source = this.source(file, number);
    if (!source) return;
    if (this.frames++ >= MAX_FRAMES) {
      // Python lists the innermost frame last.
      if (!this.afterPythonFrame) return;
      this.kept.splice(-MAX_FRAMES, 1);
    }
    this.kept.push(`${source.place}: ${source.code}`);
  }

  private message(line: string): void {
    if (/^(?:✖|●|FAIL|ERROR|--- FAIL|\d+\) |thread )/.test(line)) this.quoted.clear();
    this.frames = 0;
    this.kept.push(tidy(line));
    const [, file, number] = LOCATED.exec(line) ?? [];
    const source = file && number && this.source(file, number);
    if (source) this.kept.push(`  ${source.code}`);
  }

  /** Says which side of Node's `-1 !== 5` was wanted, which a small model otherwise has to guess. */
  private assertionField(key: string, value: string): void {
    const { kept, values } = this;
    values.set(key, value);
    if (key !== 'operator') return;
    this.values = new Map();
    const expected = values.get('expected');
    // TAP leaves out a value that is undefined.
    const actual = values.get('actual') ?? (kept.includes(`undefined !== ${expected}`) ? 'undefined' : undefined);
    if (actual === undefined || expected === undefined || !/^'(?:strictEqual|==)'$/.test(value)) return;
    const start = kept.findLastIndex((line) => line.startsWith('AssertionError'));
    if (start < 0) return;
    const message = kept.slice(start, -Math.min(this.frames, MAX_FRAMES));
    const stated = `expected ${expected}, got ${actual}`;
    const generated = message.length > 1 && message[0] === 'AssertionError:';
    const short = !/\\n|' \+$/.test(stated) && stated.length < 160;
    if (short && (generated || message[0] === `AssertionError: ${actual} == ${expected}`)) {
      kept.splice(start, message.length, `AssertionError: ${stated}`);
    } else if (short && expected !== 'true') kept[start] += ` (${stated})`;
  }
}

/** A failed check's output, cut down to the failing tests, their messages, and the project's lines that they name. */
export function digest(output: string, root: string, folder: string): string {
  const result = new Digest(root, folder);
  for (const line of withoutRepetition(fromTap(output.split('\n').map((one) => shorten(one, 600))))) result.add(line);
  return relativize(result.kept.join('\n'), root);
}
