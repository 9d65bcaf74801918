import type { Section } from '../../agent/context/functions.ts';
import { type Found, SymbolIndex } from '../../agent/locate/symbol-index.ts';
import type { Session } from '../../agent/session.ts';
import { renameSymbol } from '../../agent/tools/rename-symbol.ts';
import { shorten } from '../../base/output.ts';
import { grammarFor } from '../../code/grammars.ts';
import { defines } from '../../project/language-server/uses.ts';
import type { Validator } from '../../proof/validator.ts';
import { carryOut } from '../carry-out.ts';
import { ordinary } from '../task.ts';
import type { Workflow } from '../workflow.ts';
import { directly } from './support/directly.ts';
import { openingOf, said } from './support/opening.ts';
import { argumentsOf, plainly } from './support/words.ts';

const NAME = String.raw`[\`'"]?([\p{L}_$][\p{L}\p{N}_$.]*)(?:\(\))?[\`'"]?`.replaceAll('\\`', '`');
const KIND = '(?:function|method|class|type|interface|struct|variable|constant|symbol|helper)';
/** One name for another, and nothing else. */
const ASKS = new RegExp(
  String.raw`^(\/)?rename (?:the )?(?:${KIND} )?${NAME}(?: ${KIND})?(?: in @?(\S+))? (?:to |as |-> )?${NAME}(?: in @?(\S+\.\w+))?(?: everywhere| (?:across|throughout|in) the (?:whole )?(?:project|codebase|repo))?$`,
  'iu',
);
const MOST_SHOWN = 6;

const lineOf = ({ file, symbol }: Found): string => shorten(file.text.slice(symbol.core).split('\n', 1)[0] ?? '', 120);

function opening(session: Session, found: readonly Found[]): Promise<Section> {
  const lines = found.slice(0, MOST_SHOWN).map((one) => `${one.file.path}:${one.symbol.from}: ${lineOf(one)}`);
  return openingOf(
    session,
    [said(lines.join('\n'))],
    found.map(({ file }) => file.path),
  );
}

/** A change of one word for another has nothing in it for a reviewer, who would have to read every file. */
const onlyRenames: Validator = {
  async find({ files }) {
    const swaps = new Set<string>();
    for (const { before, after } of files) {
      const [was = [], now = []] = [before, after].map((text) => text?.split(/([\p{L}\p{N}_$]+)/u));
      if (was.length !== now.length) return [];
      for (const [i, word] of was.entries()) if (word !== now[i]) swaps.add(`${word} ${now[i]}`);
    }
    return swaps.size === 1 ? [{ kind: 'proof', code: 'needs-no-review' }] : [];
  },
};

/** Renames a symbol everywhere, as one diff. */
export const rename: Workflow = {
  name: 'rename',
  route: 'task',
  fits: ({ brief, text }) => brief.renames && !grammarFor(ASKS.exec(plainly(text))?.[2] ?? ''),
  validators: () => [onlyRenames],
  run: (turn) =>
    turn.work(
      async (bench) => {
        const { run, files } = bench;
        const [, , old, before, name = '', after] = ASKS.exec(plainly(run.request)) ?? [];
        const all = old ? await new SymbolIndex(run, files.read).definitions([old]) : [];
        const found = all
          .filter(({ symbol }) => defines(symbol))
          .filter(({ file }) => `/${file.path}`.endsWith(before || after ? `/${before ?? after}` : ''));
        const [first] = found;
        if (!first) return ordinary(bench, turn);
        // With one definition there is nothing to decide.
        const isPlain = found.length === 1 && (run.policy.onlyWrites || argumentsOf(run, 'rename') !== undefined);
        const args = { path: `${first.file.path}:${first.symbol.from}`, old: first.symbol.qualified, new: name };
        const specialist = isPlain ? directly(renameSymbol, args) : undefined;
        return carryOut(bench, turn, { checkFirst: false, specialist, opening: (session) => opening(session, found) });
      },
      [{ ...renameSymbol, wanted: undefined }],
    ),
};
