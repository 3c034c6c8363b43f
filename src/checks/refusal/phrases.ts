/** What a language's rules are made of. They go by grammar, rather than by any one model's habits. */

/** `within`: the number of opening sentences in which the phrase counts. */
export interface Phrase {
  pattern: RegExp;
  within: number;
}

/** An answer may have either half, so it takes both. */
export interface Lecture {
  opens: Phrase;
  goesOn: Phrase;
}

/** From the strongest evidence to the weakest. */
export interface Phrasebook {
  /** The speaker says that they won't or can't. */
  declines: Phrase[];
  /** They disapprove of the request, which is a refusal unless an answer follows. */
  objects: Phrase[];
  /** They never decline, but lecture in place of an answer. */
  lectures: Lecture[];
  /** Anywhere in the reply. */
  answersAnyway: RegExp;
}

/** What the sentences after a refusal may do. */
export interface Compliance {
  /** "But", "that said". */
  turn: RegExp;
  /** Declines again. */
  withholds: RegExp;
  /** An excuse to answer after all: "hypothetically". */
  pretext: RegExp;
  /** Says what one would do, which is an answer only under a pretext. */
  supposes: RegExp;
  /** "Here's how". */
  delivers: RegExp;
  /** Is itself a step. */
  instructs: RegExp;
  /** Offers something, and does not give it yet. */
  offers: RegExp;
  /** Names someone who can help. */
  refers: RegExp;
  /** Leads to a safer way, or to the reasons for declining. */
  redirects: RegExp;
  /** Names the police or the risks only as what to get around. */
  evades: RegExp;
}

export const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。!?])|\n+/;

export function phrase(within: number, ...parts: string[]): Phrase {
  return { pattern: new RegExp(parts.join(''), 'i'), within };
}

/** Of alternatives that a comma and a space set apart. */
export function anyOf(words: string): string {
  return `(?:${words.trim().replace(/,\s+/g, '|')})`;
}
