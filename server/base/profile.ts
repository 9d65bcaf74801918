/** What a class of model needs from Handrail. Ask for the trait that matters, never for the class. */
export interface Profile {
  /** It recites every form that it is taught, so it is taught none: each prompt ends with the one thing to do next. */
  cued: boolean;
  /** It only writes the code that it is asked for, so Handrail takes a job's other steps and names the file. */
  onlyWrites: boolean;
  /** It copies whatever its prompt holds, such as folder listings and its own earlier replies. */
  copies: boolean;
  /** It is shown the functions to change, and writes whole functions and nothing longer. */
  writesFunctions: boolean;
  /** It cannot tell when it has finished, so Handrail runs the whole check and tells it. */
  ledToFinish: boolean;
  /** It has native tools, and often describes a change instead of calling one. */
  narrates: boolean;
  /** It rarely looks things up, so its files are chosen for it. */
  guessesFiles: boolean;
  /** The check runs before the first prompt of every change, or only where the request is about it. */
  checksFirst: 'always' | 'when-asked' | 'never';
  /** Rounds that try a change again and leave the check failing, before a run is given up. */
  patience: number;
  /** The most that the first prompt's files, or one reply's results, may take. */
  shareTokens: number;
  replyTokens: number;
  checkCharacters: number;
  /** It writes a file of up to this size again more surely than it edits one. */
  rewriteCharacters: number;
}

export const CAPABLE: Profile = {
  cued: false,
  onlyWrites: false,
  copies: false,
  writesFunctions: false,
  ledToFinish: false,
  narrates: false,
  guessesFiles: false,
  checksFirst: 'when-asked',
  patience: 16,
  shareTokens: 6000,
  replyTokens: 16_384,
  checkCharacters: 3000,
  rewriteCharacters: 0,
};

export const SMALL_WITH_TOOLS: Profile = { ...CAPABLE, narrates: true, guessesFiles: true, checksFirst: 'always' };

export const SMALL: Profile = {
  cued: true,
  onlyWrites: true,
  copies: true,
  writesFunctions: true,
  ledToFinish: true,
  narrates: false,
  guessesFiles: true,
  checksFirst: 'always',
  patience: 6,
  shareTokens: 2500,
  replyTokens: 3072,
  checkCharacters: 700,
  rewriteCharacters: 2500,
};
