/** What a request asks for. */
export interface Asks {
  /** Files should change. False for "run the tests". */
  change: boolean;
  /** Existing tests may be changed or removed. False for "fix the failing test". */
  testChanges: boolean;
  /** It asks for a failing check to pass, and for nothing else. */
  fixCheck: boolean;
}

/** All that is read from a request's wording. `intent/brief.ts` makes it. Wording is weak evidence: it breaks ties. */
export interface Brief extends Asks {
  /** A command is asked for, so words alone cannot meet the request. */
  runs: boolean;
  /** It wants words, so code and commands in a reply only illustrate. */
  wantsAnswer: boolean;
  aboutCheck: boolean;
  /** It reports that something is broken, or asks for a fix. */
  aboutFault: boolean;
  renames: boolean;
  /** The names that something may be renamed to. */
  newNames: string[];
  /** Definitions that it names may go. */
  removes: boolean;
  deletesFile: boolean;
  /** What a guard would otherwise take for a slip of the model's. */
  expects: Record<'spacing' | 'stubs' | 'emptyFile' | 'lineNumbers' | 'thinkTags', boolean>;
  /** Words that are plainly code. */
  symbols: string[];
  keywords: string[];
  words: ReadonlySet<string>;
  /** Words that have the shape of a file's name. */
  fileNames: string[];
  /** Its separate jobs; none when it is one. */
  items: string[];
  mentions(text: string): boolean;
}
