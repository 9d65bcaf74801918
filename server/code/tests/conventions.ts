// Where a language keeps tests outside its test files: in comments, or beside the code.
import type { Node } from 'web-tree-sitter';
import { type Grammar, grammarFor } from '../grammars.ts';

interface Conventions {
  /** The examples in comments that a runner would check, each with what it should give. */
  examples(text: string, path: string): string[];
  /** The runner checks them without being asked to. */
  runsExamples?: true;
  /** An example is a function of its own, and only its output is a comment. */
  examplesAreRoutines?: true;
  /** For unit tests at the end of the file that they test: the first mark of one, and what opens their module. */
  units?: { first: RegExp; module: string };
  /** The source that a test file tests without importing a file, from the test's folder. */
  library?: string;
  /** What the runner makes of a test's title. */
  reportedAs?(title: string): string;
}

const prompts = (text: string): string[] =>
  text.match(/^[ \t]*>>> .*(?:\n(?![ \t]*(?:>>> |"""|'{3}|```|$)).*)*/gm) ?? [];

const CONVENTIONS: Partial<Record<Grammar, Conventions>> = {
  go: {
    examples: (text, path) =>
      (path.endsWith('_test.go') && text.match(/^[ \t]*\/\/ ?(?:unordered )?output:.*(?:\n[ \t]*\/\/.*)*/gim)) || [],
    runsExamples: true,
    examplesAreRoutines: true,
    reportedAs: (title) => title.replaceAll(' ', '_'),
  },
  rust: {
    examples: (text) =>
      text
        .match(/^[ \t]*\/\/[/!] ?```.*(?:\n[ \t]*\/\/[/!].*)*?\n[ \t]*\/\/[/!] ?```/gm)
        ?.filter((example) => example.includes('assert')) ?? [],
    runsExamples: true,
    units: { first: /#\[(?:cfg\(test\)|test)\]/, module: '#[cfg(test)]' },
    library: '../src/lib.rs',
  },
};

/** Any other file, a document too, may hold Python's prompts. */
export function conventionsOf(path: string): Conventions {
  const grammar = grammarFor(path);
  return (grammar && CONVENTIONS[grammar]) || { examples: prompts };
}

/** Without their layout. */
export function examplesIn(path: string, text: string): string[] {
  return conventionsOf(path)
    .examples(text, path)
    .map((example) =>
      example
        .replace(/(?:"""|'{3})\s*$/, '')
        .replace(/\s+/g, ' ')
        .trim(),
    );
}

/** The end of `text`, from its first unit test on. */
export function unitTestsIn(path: string, text: string): string {
  const first = conventionsOf(path).units?.first.exec(text);
  return first ? text.slice(first.index) : '';
}

/** Whether a node lies in a function or module that an attribute marks as a test. */
export function isInlineTest(node: Node | null): boolean {
  if (!node || !/^(?:\w+_item|declaration_list|block)$/.test(node.type)) return false;
  for (
    let above = node.previousNamedSibling;
    above && /^attribute_item$|comment$/.test(above.type);
    above = above.previousNamedSibling
  )
    if (/^#\[(?:(?:\w+::)*\w*test\b|cfg\((?:all\()?test\b)/.test(above.text)) return true;
  return isInlineTest(node.parent);
}
