import type { EventOf } from '../../shared/events.ts';
import { oneLine } from '../../shared/text.ts';

export type Verdict = Pick<EventOf<'review'>, 'verdict' | 'findings'>;

const MOST = 5;
const FINDING = /^[\s>*#\d.)-]{0,12}(?:problem|finding|defect|issue|bug)\s?\d{0,2}\**:\**\s*(.+)$/i;
const REJECTS =
  /^\W*(?:verdict\W*)?(?:not approved|reject|fail|changes? (?:needed|requested)|(?:problems?|findings?|issues?)\W*$)/im;
const APPROVES =
  /^\W*(?:verdict\W*)?(?:approved?|lgtm|pass(?:ed)?\W*$|looks good|no (?:problems?|issues?|findings?|defects?)\b)/im;
const EMPTY = /^\W*(none|nothing|n\/a|no (problems?|issues?|defects?)\b.*)?\W*$/i;

function fromJson(text: string): Verdict | undefined {
  try {
    const value = JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
    const list: unknown = value.findings ?? value.problems ?? value.issues ?? [];
    const findings = [list]
      .flat()
      .map((item) => (typeof item === 'string' ? item : Object.values(item ?? {}).join(' ')));
    if (findings.length > 0) return { verdict: 'findings', findings };
    return value.approved === true || APPROVES.test(String(value.verdict))
      ? { verdict: 'approved', findings }
      : undefined;
  } catch {
    return undefined;
  }
}

function fromLines(text: string): Verdict {
  const lines = text.split('\n').map((line) => line.slice(0, 600));
  const marked = lines.flatMap((line) => FINDING.exec(line)?.[1] ?? []);
  const listed = REJECTS.test(lines.join('\n'))
    ? lines.flatMap((line) => /^\s*(?:[-*]|\d+\.) (.+)/.exec(line)?.[1] ?? [])
    : [];
  const findings = (marked.length > 0 ? marked : listed).filter((line) => !EMPTY.test(line) && /\S \S/.test(line));
  if (findings.length > 0) return { verdict: 'findings', findings };
  return { verdict: APPROVES.test(lines.join('\n')) ? 'approved' : 'unusable', findings };
}

/** A reviewer's reply. Anything but a clear approval or a stated defect is unusable. */
export function readVerdict(text: string): Verdict {
  const { verdict, findings } = fromJson(text) ?? fromLines(text);
  return { verdict, findings: [...new Set(findings.map((finding) => oneLine(finding, 300)))].slice(0, MOST) };
}
