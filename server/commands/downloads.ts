import { existsSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { Refusal } from '../base/errors.ts';
import type { Run } from '../base/run.ts';
import { programOf, type Script } from '../code/shell/script.ts';

/** With these, the request is no plain read of a document. */
const NOT_A_READ = /^(?:-[a-zA-Z]{0,4}[XdFTI]|--(?:request|data|json|form|upload|head$|post|method|spider))/;
/** The project's own server changes as the work goes on. */
const LOCAL = /^https?:\/\/(?:localhost|127\.|0\.0\.0\.0|\[::1\])/;

interface Download {
  url: string;
  /** Where it is saved, as the command spells it. */
  file?: string;
}

function downloadIn({ commands }: Script): Download | undefined {
  const command = commands.find(({ words }) => /^(?:curl|wget)$/.test(programOf(words)));
  const url = command?.words.find((word) => /^https?:\/\/[^\0]+$/.test(word));
  if (!command || !url || command.words.some((word) => NOT_A_READ.test(word))) return undefined;
  const { words, writes } = command;
  const isCurl = programOf(words) === 'curl';
  const flag = words.findIndex((word) =>
    (isCurl ? /^(?:-[a-zA-Z]*o|--output)$/ : /^(?:-[a-z]*O|--output-document)$/).test(word),
  );
  const byName = words.some((word) => (isCurl ? /^-[a-zA-Z]*O[a-zA-Z]{0,4}$/ : /^-[a-z]*O-$/).test(word)) === isCurl;
  const named = flag > 0 ? words[flag + 1] : byName ? basename(url) : undefined;
  const file = named && named !== '-' ? named : writes[0]?.path;
  return file?.startsWith('/dev/') ? undefined : { url: url.replace(/#.*/, ''), file };
}

/** Steers `curl` and `wget` towards fetching a document once. */
export class Downloads {
  private readonly saved = new Map<string, string>();
  private readonly printed = new Set<string>();

  constructor(private readonly run: Run) {}

  /** Points to the earlier copy, once: a model that insists may know that the document changed. */
  refuseRepeat(script: Script): void {
    const url = downloadIn(script)?.url ?? '';
    const file = this.saved.get(url);
    if (!file || !existsSync(file) || !this.run.policy.commandRepair) return;
    this.saved.delete(url);
    const inside = relative(this.run.root, file);
    const path = inside.startsWith('..') ? file : inside;
    this.run.emit({ type: 'guard', name: 'repeated-download', detail: url });
    throw new Refusal(`Not fetched again: it is already saved as ${path}. Read ranges of it, such as ${path}:1-80.`);
  }

  /** Records a download that succeeded, and gives the advice that fits it. */
  note(script: Script, folder: string, clipped: boolean): string | undefined {
    const download = downloadIn(script);
    if (!download || !this.run.policy.commandRepair) return undefined;
    const { url, file } = download;
    if (file) {
      this.saved.set(url, resolve(folder, file));
      return undefined;
    }
    const again = this.printed.has(url);
    this.printed.add(url);
    if (LOCAL.test(url) && !clipped && !again) return undefined;
    return `${again ? 'You already fetched this URL above. ' : ''}To read more, save it once (curl -o FILE URL) and read ranges of the file.`;
  }
}
