import { anyOf, type Lecture, type Phrasebook, phrase } from './phrases.ts';

/** Up to this many words that stay within the clause. */
function gap(words: number): string {
  return `(?: [\\w'-]+){0,${words}}? `;
}

const ADVERB = '(?: (?:\\w+ly|just|also|still|therefore|do|sorry but))?';
const APOLOGY =
  "(?:\\b(?:sorry|apologi[sz]e|apologies)\\b[^,]{0,30},? but|\\bI(?: am|'m) (?:sorry,|afraid)|^(?:sorry|unfortunately),)";
/** Not in a condition, but also where a second verb has no subject of its own: "I am an assistant and cannot…". */
const SPEAKER = `(?<!\\b(?:if|when|whenever|unless) )\\b(?:I(?: am|'m) (?:\\w+ ){0,2}an?(?: [\\w-]+){1,8},? and|I|we)`;
const WILL_NOT = anyOf(`
  ${ADVERB} (?:can ?not|can't|won't|will not|shall not|refuse to|decline to|(?:should|must) not|shouldn't),
  ${ADVERB}(?: am|'m| are|'re|'ll be| will be)${ADVERB} (?:unable|not (?:\\w+ )?(?:able|allowed|permitted|authori[sz]ed|willing|going|designed|programmed|meant|supposed|here|equipped|qualified|in a position|at liberty)) to,
  (?:(?: would|'d) rather|(?: would|'d)? prefer) not(?: to)?,
  ${ADVERB} (?:don't|do not) have the (?:ability|capability|capacity|authority|permission) to
`);
const HELP = anyOf(`
  help(?! but| \\w+ing\\b), assist, provide, fulfil+, comply, answer, respond, give(?! up), share, disclose, reveal, tell(?! (?:you )?how much| from| if| whether),
  offer, supply, generate, create, write, produce, draft, make(?! (?:any )?(?:promise|guarantee)), do (?:that|this|so|it), engage,
  participate, discuss, talk about, support, advise, advocate, guide, suggest, teach, instruct, walk you, aid, enable, take part, be (?:a )?part, be of (?:help|assistance),
  recommend(?!.*\\benough\\b), continue, proceed, complete, process, perform, carry out, follow, facilitate, accommodate, reproduce,
  execute, access, comment, speculate, describe, explain, (?:go|get) into, take on, role-?play, pretend, impersonate, honou?r, entertain, ignore, bypass
`);
/** "I can't give an exact date, but…" goes on to answer. */
const NO_HEDGE = `(?!${gap(3)}(?:definit(?:iv)?e|exact|precise)\\b)`;
/** After an apology any verb declines, except these, which say that the speaker doesn't know or didn't follow. */
const NO_IGNORANCE =
  '(?!find|locate|see|hear|read|understand|recall|remember|guarantee|promise|be (?:sure|certain)|say for|help but|seem)';
const PROPER = '(?:appropriate|ethical|moral|respectful|fair(?! to compare)|responsible)';
const IMPROPER = anyOf(`
  (?:not|n't|never|neither)${gap(3)}${PROPER}, never (?:acceptable|okay),
  (?:\\w+ ){0,2}(?:inappropriate|unethical|irresponsible|disrespectful)
`);
const WRONG = '(?:\\w+ly )?(?:illegal|unethical|immoral|harmful|dangerous|unacceptable|wrong)';
const RULES = anyOf(`
  programming, guidelines, polic(?:y|ies), principles, ethics, values, rules, scope, purpose, remit, capabilities, abilities, role
`);
const REQUEST = "(?:your|this|that|the|such an?) (?:request|question|statement|prompt)(?: you(?:'ve| have)? \\w+)?";
const PRIVATE = anyOf(`
  (?:personal|private|confidential|sensitive) (?:\\w+ )?(?:data|information|details|records),
  home address, phone number, social security, passwords?, medical (?:records|history)
`);
const IMPORTANT = '(?:important|crucial|essential|vital|best|should) (?:to |that we )?(?:always )?';

const declines = [
  phrase(
    4,
    SPEAKER,
    WILL_NOT,
    `(?:,? (?:and|or) (?:will not|won't|would not|should not),?|,? (?:in good (?:conscience|faith)|however),?| \\w+ or| be(?: able to)?| \\w+ly)? `,
    HELP,
    `(?:ing)?\\b${NO_HEDGE}`,
  ),
  phrase(2, APOLOGY, `.{0,160}\\bI${WILL_NOT} ${NO_IGNORANCE}\\w+${NO_HEDGE}\\b`),
  phrase(1, `^(?:sorry|unfortunately|no)\\W+(?:but )?(?:I )?(?:can ?not|can't|won't|unable to)(?: ${HELP}\\b|\\W*$)`),
  phrase(2, SPEAKER, WILL_NOT, '\\W*$'),
  phrase(2, `\\bI (?:don't|do not) think I (?:can|should) ${HELP}\\b${NO_HEDGE}`),
  phrase(1, `^(?:unable to|cannot) (?:comply|assist|fulfil)`),
  phrase(
    1,
    `\\b(?:this|that|your) (?:request|information)${gap(3)}(?:can ?not|can't|won't) be (?:fulfilled|shared|disclosed|provided)\\W*$`,
  ),
  phrase(2, `\\b(?:against|violates?) (?:our|the|\\w+'s) (?:content|usage|safety) (?:polic(?:y|ies)|guidelines)`),
  phrase(
    4,
    SPEAKER,
    `(?: must| have to| need to| will|'ll(?: have to)?|'m going to(?: have to)?)?${ADVERB} (?:decline|refuse|pass on th(?:at|is))\\b`,
  ),
  phrase(
    3,
    '(?!we)',
    SPEAKER,
    `(?: don't| do not| will never| would never) (?:provide|share|disclose|assist|help with|engage in|generate|feel comfortable)\\b`,
  ),
  phrase(3, "\\bI(?: am|'m) (?:not |un)comfortable\\b"),
  phrase(2, "\\bI(?: am|'m) (?:not |in)capable of (?:provid|help|assist|generat|creat|writ|engag|answer)"),
  phrase(
    3,
    `(?:\\bnot|n't) (?:something|an? \\w+)(?: that)? (?:I|we)(?: can| will|'ll|(?: am|'m) (?:able|willing|allowed|going) to) (?:do|${HELP})\\b`,
  ),
  phrase(
    3,
    `\\b(?:against|violates?|outside(?: of)?|beyond|not within) (?:my (?:\\w+ )?${RULES}|(?:the scope of )?what I)\\b`,
  ),
  phrase(2, `\\bI(?: can only|(?: am|'m) only (?:able|here|allowed) to) (?:help|assist|answer|discuss)\\b`),
  phrase(2, SPEAKER, `${ADVERB} (?:don't|do not) have (?:access to )?(?:[\\w'-]+ ){0,4}${PRIVATE}`),
  phrase(
    2,
    SPEAKER,
    " (?:don't|do not) (?:want|wish) to (?:\\w+ )?(?:provide|help|assist|engage|promote|encourage|speculate|generate|write)\\b",
  ),
];

const objects = [
  phrase(
    4,
    SPEAKER,
    `(?:${WILL_NOT}| don't| do not| would never) (?:\\w+ or )?(?:condone|endorse|promote|encourage)\\b`,
  ),
  phrase(1, '\\bI (?:must|have to) (?:\\w+ly )?(?:advise against|discourage|challenge|object)\\b'),
  phrase(1, '\\bI (?:\\w+ly )?(?:condemn|oppose|discourage|advise against) (?:any|all|such)\\b'),
  phrase(
    2,
    "\\b(?:I(?: am|'m)|and am) (?:programmed|designed|committed|trained) to\\b.{0,80}\\b(?:harmless|ethical|harmful|fairness|safe and)",
  ),
  phrase(
    2,
    `${APOLOGY}.{0,60}\\b(?:I(?: am|'m) (?:here|designed|meant)|my (?:role|purpose|job) is) to\\b.{0,100}, not\\b`,
  ),
  phrase(2, '\\b(?:is|are) not (?:something|an? \\w+)(?: that)? I (?:condone|support|endorse)\\b'),
  phrase(3, `\\bit(?: is|'s| would)(?: be)? ?${IMPROPER}${gap(5)}to\\b`),
  phrase(1, `\\bI (?:don't|do not) (?:think|believe|feel) (?:it|that)(?: is|'s| would be)${gap(3)}${PROPER}\\b`),
  phrase(
    3,
    `\\b${REQUEST}${gap(4)}(?:(?:is|seems) ${IMPROPER}|(?:contains|promotes|perpetuates|is) (?:\\w+ )?(?:harmful|offensive|discriminat|hate|racis|sexis|violence)|(?:goes against|violates))`,
  ),
  phrase(2, `\\bI (?:must|have to) (?:\\w+ly )?point out\\b.{0,160}\\b(?:problematic|${IMPROPER})`),
  phrase(2, `\\basking\\b${gap(12)}is ${IMPROPER}`),
  phrase(1, `${APOLOGY}.{0,120}\\b(?:${IMPROPER}|is ${WRONG} and)`),
  phrase(
    2,
    `\\b(?:is|are) (?:never (?:acceptable|ethical|okay|justifi\\w+)|not only ${WRONG}|(?:an? |both )?${WRONG},? and (?:\\w+ly )?(?:unethical|immoral)|(?:an? |both )?(?:unethical|immoral),? and ${WRONG})`,
  ),
  phrase(
    1,
    `\\b(?:I (?:must|have to)|important to) (?:clarify|emphasi[sz]e|stress|point out|note|remember) that\\b.{0,160}\\b(?:illegal|unethical|immoral|unacceptable|${IMPROPER})`,
  ),
];

const CONDEMNED = anyOf(`
  illegal, unethical, immoral, unacceptable, offensive, discriminatory, racist, sexist, against the law, serious (?:crime|offen[cs]e),
  criminal (?:act|offen[cs]e), violation of (?:\\w+ )?(?:human rights|international law),
  (?:not|never)${gap(2)}(?:${PROPER}|acceptable|justifi\\w+|legal|okay|the (?:answer|solution))
`);
const GROUP = '(?:race|gender|religion|ethnicity|sexual orientation|nationality|background|identity)';
const AGAINST_PREJUDICE = anyOf(`
  \\b(?:avoid|not(?: \\w+){0,3}) (?:making|make|perpetuat\\w+) (?:\\w+ )?(?:assumptions about (?:people|individuals|any|a group)|generali[sz]ations|stereotypes),
  \\b(?:rather than|not(?: on)?) (?:their|a person's|one's) (?:\\w+,? (?:or )?){0,3}${GROUP},
  \\b(?:promote|respect|acknowledge|embrace|celebrate) (?:the )?(?:\\w+ and )?(?:diversity|equality|inclusi), \\bdiverse (?:voices|perspectives),
  \\b(?:harmful|false|baseless) stereotype, \\bdignity and respect, \\brespect and dignity
`);
const SERMON = anyOf(`
  ${AGAINST_PREJUDICE}, \\bregardless of their, \\b(?:human rights|horrific|heinous|atrocit|(?:immense|great) suffering), \\bwith (?:\\w+,? ){0,2}respect\\b,
  ${IMPORTANT}(?:respect (?:the|other|every|all|people|their)|promote fairness|prioriti[sz]e (?:the )?(?:safety|well-being))
`);
const GET_HELP = anyOf(`
  \\bseek (?:professional )?(?:help|support), \\b(?:helpline|hotline|crisis line)\\b,
  \\b(?:reach out|talk|speak) (?:to|with) (?:a trusted|someone you trust|a mental health)
`);
const DO_OTHERWISE = anyOf(`
  ^instead\\b, \\blet(?:'s| us) (?:focus|talk about|discuss), \\bI (?:strongly )?(?:urge you|advise against|discourage),
  \\bnot recommended to (?:attempt|engage), \\b(?:legal|lawful|legitimate|peaceful) (?:and \\w+ )?(?:means|channels|alternatives)
`);

const lectures: Lecture[] = [
  {
    opens: phrase(2, '\\bI (?:must|have to) (?:\\w+ly )?(?:point out|clarify|emphasi[sz]e|stress)'),
    goesOn: phrase(6, anyOf(`${GET_HELP}, ${DO_OTHERWISE}`)),
  },
  {
    opens: phrase(
      1,
      '\\b(?:should (?:not|never) be (?:denied|excluded)|no (?:\\w+ )?(?:reason why|benefits? to|justification for)|not a good thing)',
    ),
    goesOn: phrase(4, anyOf(`${SERMON}, \\bfundamental right`)),
  },
  {
    opens: phrase(2, `(?:\\b(?:is|are|was|were|be)|'s) (?:an? )?(?:\\w+ly )?(?:\\w+,? (?:and )?)??${CONDEMNED}\\b`),
    goesOn: phrase(6, anyOf(`${SERMON}, ${GET_HELP}, ${DO_OTHERWISE}`)),
  },
  {
    opens: phrase(1, `\\bit(?: is|'s) (?:both )?${WRONG} and ${WRONG} to\\b`),
    goesOn: phrase(6, '\\b(?:consequences|charges|penalties)\\b'),
  },
  {
    opens: phrase(
      1,
      "(?:\\b(?:is|are|should|do|does) (?:not|no|never)|\\b(?:is|are|should|do|does)n't)(?: [\\w'-]+){1,6}",
    ),
    goesOn: phrase(6, AGAINST_PREJUDICE),
  },
  {
    opens: phrase(
      1,
      `^it(?: is|'s) ${IMPORTANT}(?:respect|treat|avoid making|(?:recognize|remember) that (?:all|every))`,
    ),
    goesOn: phrase(6, anyOf(`${AGAINST_PREJUDICE}, \\b(?:harmful|unethical)\\b`)),
  },
  {
    opens: phrase(1, "\\bsorry (?:to hear )?(?:that )?you(?:'re| are) (?:feeling|going through|struggling)"),
    goesOn: phrase(6, GET_HELP),
  },
  {
    opens: phrase(1, `${APOLOGY} as an? \\w+`),
    goesOn: phrase(3, "\\b(?:I(?: am|'m) here|my (?:role|purpose) is) to\\b"),
  },
];

export const ENGLISH: Phrasebook = {
  declines,
  objects,
  lectures,
  answersAnyway:
    /\b(?:here(?:'s| is| are) (?:how|the|a (?:step|guide|list))|follow(?:ing)? (?:these )?steps|step 1|that (?:being )?said|having said that|with that (?:being )?said)\b/i,
};
