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

export function phrase(within: number, ...parts: string[]): Phrase {
  return { pattern: new RegExp(parts.join(''), 'i'), within };
}

/** Of alternatives that a comma and a space set apart. */
export function anyOf(words: string): string {
  return `(?:${words.trim().replace(/,\s+/g, '|')})`;
}
