import { nameOf } from '../../base/relative.ts';
import { LANGUAGES } from '../../languages/languages.ts';

export interface Place {
  path: string;
  from?: number;
  to?: number;
}

/** Names with no extension are mostly ordinary words, such as `test`. These are not. */
const BARE_NAME = /^(?:\w+file|readme|license|changelog)$/;
/** `:12`, `:12-20`, `#L12`, `(12,5)` and `", line 12`. */
const POSITION = /^(?::|#l|\(|["'`]?,? (?:on |at )?lines? )(\d{1,9})(?:-l?(\d{1,9}))?/;
const LIBRARIES = LANGUAGES.flatMap(({ libraries = [] }) => libraries).join('|');
const THIRD_PARTY = new RegExp(`^node:|^https?:|^/usr/(?:local/)?(?:lib|include|go)|/(?:${LIBRARIES})/`);
const LONGEST_PATH = 400;
const MOST_MENTIONS = 200;

function comparable(text: string): string {
  return text.normalize().toLowerCase().replaceAll('\\', '/').replaceAll('%20', ' ');
}

/** Finds the workspace's files in a request or an error trace, by their names, so that spaces need no quotes. */
export class Mentions {
  private readonly byName = new Map<string, string[]>();
  /** The lengths of the names that end in each word, such as `js`. */
  private readonly lengths = new Map<string, Set<number>>();
  private readonly root: string;

  constructor(root: string, files: readonly string[]) {
    this.root = `${comparable(root)}/`;
    for (const file of files) {
      const name = comparable(nameOf(file));
      const namesakes = this.byName.get(name);
      if (namesakes) namesakes.push(file);
      else {
        this.byName.set(name, [file]);
        const ending = name.slice(name.lastIndexOf('.') + 1);
        this.lengths.set(ending, (this.lengths.get(ending) ?? new Set<number>()).add(name.length));
      }
    }
  }

  /** In order of appearance, once each. A name that several files share counts only if its folder tells them apart. */
  in(given: string): Place[] {
    const text = comparable(given);
    const places = new Map<string, Place>();
    let mentions = 0;
    for (const { 0: word, index } of text.matchAll(/\w+/g)) {
      const end = index + word.length;
      const name = this.nameEndingAt(text, end, word);
      if (!name) continue;
      if (++mentions > MOST_MENTIONS) break;
      const [, from, to] = POSITION.exec(text.slice(end, end + 40)) ?? [];
      const path = this.choose(name, text.slice(Math.max(end - LONGEST_PATH, 0), end), from !== undefined);
      if (path && !places.get(path)?.from)
        places.set(path, { path, from: Number(from) || undefined, to: Number(to) || undefined });
    }
    return [...places.values()];
  }

  private nameEndingAt(text: string, end: number, word: string): string | undefined {
    const lengths = this.lengths.get(word);
    if (!lengths || /^[./-]\w/.test(text.slice(end, end + 2))) return undefined;
    for (const length of [...lengths].filter((each) => each <= end).sort((a, b) => b - a)) {
      const [name, before = ' '] = [text.slice(end - length, end), text[end - length - 1]];
      if (!this.byName.has(name) || /[\w.-]/.test(before)) continue;
      if (name.includes('.') || BARE_NAME.test(name) || '@/`'.includes(before)) return name;
    }
    return undefined;
  }

  /** `upTo` is the text up to the end of `name`. */
  private choose(name: string, upTo: string, isFrame: boolean): string | undefined {
    const files = (this.byName.get(name) ?? []).map((path) => ({ path, text: comparable(path) }));
    const before = upTo.slice(0, -name.length);
    const written = `${/[^\s"'`()[\]<>,=]*$/.exec(before)?.[0].replace(/^@/, '')}${name}`;

    // The longest workspace path that the text ends with.
    const [spelled] = files
      .filter(({ text }) => upTo.endsWith(text) && !/[\w.-]/.test(upTo.at(-text.length - 1) ?? ''))
      .sort((a, b) => b.text.length - a.text.length);
    const lead = spelled ? upTo.slice(0, -spelled.text.length) : '';
    if (spelled && lead.endsWith(this.root)) return spelled.path;
    if (THIRD_PARTY.test(written)) return undefined;
    if (spelled && (!lead.endsWith('/') || /(?:^|[^\w])\.\.?\/$/.test(lead))) return spelled.path;
    // A trace from another machine has another root.
    if (spelled && isFrame && /^(?:file:|\w:)?\//.test(written)) return spelled.path;

    const javaPackage = /([\w.]+)\.[\w$]+\.[\w$<>]+\($/.exec(before.slice(-120))?.[1];
    const tail = javaPackage ? `${javaPackage.replaceAll('.', '/')}/${name}` : written.replace(/^(?:\.\.?\/)+/, '');
    const fits =
      javaPackage || written.includes('/') ? files.filter(({ text }) => `/${text}`.endsWith(`/${tail}`)) : files;
    return fits.length === 1 ? fits[0]?.path : undefined;
  }
}
