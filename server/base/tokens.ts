/** Code runs near 3.5 characters a token; 3 leaves a margin. */
export const CHARS_PER_TOKEN = 3;

/** A cautious estimate. Bytes are counted, since a character outside ASCII is often a token of its own. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / CHARS_PER_TOKEN);
}
