/**
 * One language's small talk. Each line is a regular expression for a whole phrase, in which spaces and accents
 * don't count. Phrases may follow one another freely, so none may turn another into a complaint or a request.
 */
export interface Phrasebook {
  /** Greetings and thanks, which a name may follow. */
  greeting: string;
  /** Farewells, praise and pleasantries. */
  social: string;
  /** Questions about the assistant. */
  personal: string;
  /** Reports that the work succeeded. */
  success: string;
  /** Words that are chat only beside one of the above: a bare "ok" may approve a plan. */
  filler: string;
}
