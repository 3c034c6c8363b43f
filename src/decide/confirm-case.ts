import { MAX_STAKE, Wealth } from './betting.ts';
import type { Count } from './decision.ts';
import type { Draw, Drawing, Drawn, Outcome } from './evidence.ts';
import { bestChance, exactChance, type Table } from './exact.ts';
import { lostOverHalf } from './measure.ts';
import { counted, oddsOfBreak, type Suspicion } from './suspicion.ts';

/** Draws up to `count` more for the case, and none once the budget is spent or the case keeps erroring. */
export type DrawMore<Ask = Draw, Got = Drawn> = (count: number) => Drawing<Drawn[], Ask, Got>;

/** `open`: the draws ended first. */
export type Answer = 'yes' | 'no' | 'open';

type Evidence = Table & Pick<Suspicion, 'holds'>;

const DISMISSING_ODDS = 0.1;
const DISMISSING_FRESH_ODDS = 0.03;
const CONVINCING_ODDS = 25;
const FEW_SAMPLES = 4;
const MAX_TRIAGE_ROUNDS = 5;
const MAX_PAIRS = 40;
/** A record with a failure in it needs the larger size, and only a case that hardly ever passes gets that far. */
const SAMPLES_AGAINST_RECORD = { usual: 60, most: 150 };

/**
 * Whether a few more samples leave the case worth confirming. Most flaky cases end here. They are head's, unless base's
 * record is the thinner one and `drawBases` is given.
 */
export function* triage<Ask, Got>(
  { base, head, holds }: Evidence,
  drawHeads: DrawMore<Ask, Got>,
  drawBases?: DrawMore<Ask, Got>,
): Drawing<Answer, Ask, Got> {
  const table = { base, head };
  for (let round = 0; ; round++) {
    const odds = oddsOfBreak(table);
    if (odds < DISMISSING_ODDS) return 'no';
    if (round === MAX_TRIAGE_ROUNDS || (round > 0 && odds >= CONVINCING_ODDS)) return 'yes';
    const side = drawBases && table.base.samples < table.head.samples ? 'base' : 'head';
    const drawn = yield* (side === 'base' && drawBases ? drawBases : drawHeads)(2);
    if (drawn.length === 0) return lastWord(table);
    table[side] = counted(
      table[side],
      drawn.map((one) => one[side]),
      holds,
    );
  }
}

/**
 * Bets on fresh pairs that base holds up where head doesn't. If the case is no worse on head, the answer is yes with a
 * chance of at most `alpha`, however the case was picked: what is known already only decides when to give up.
 */
export function* confirmByPairs<Ask, Got>(
  { holds, ...known }: Evidence,
  alpha: number,
  drawPairs: DrawMore<Ask, Got>,
): Drawing<Answer, Ask, Got> {
  const wealth = new Wealth();
  const all = { base: known.base, head: known.head };
  const fresh = { base: { samples: 0, passes: 0 }, head: { samples: 0, passes: 0 } };
  while (fresh.head.samples < MAX_PAIRS) {
    const isLikely = oddsOfBreak(fresh) >= CONVINCING_ODDS / 2;
    const pairs = yield* drawPairs(isLikely ? Math.max(2, wealth.winsNeeded(alpha)) : 2);
    if (pairs.length === 0) return lastWord(all);
    for (const { base, head } of pairs) {
      if (!base || !head || base.status === 'error' || head.status === 'error') continue;
      const stake = Math.min(MAX_STAKE, (fresh.base.passes + 4) / (fresh.base.passes + 2 * fresh.head.passes + 4));
      wealth.bet(stake, Number(holds(base)) - Number(holds(head)));
      for (const table of [all, fresh]) {
        table.base = counted(table.base, [base], holds);
        table.head = counted(table.head, [head], holds);
      }
    }
    if (wealth.rejectsAt(alpha)) return isHalved(fresh) ? 'yes' : 'no';
    // The fresh pairs get a say of their own, since the record may be from before the provider drifted.
    if (oddsOfBreak(all) < DISMISSING_ODDS || oddsOfBreak(fresh) < DISMISSING_FRESH_ODDS) return 'no';
  }
  return 'no';
}

/**
 * For a base that can't be run: Fisher's exact test against its record, at three sizes fixed in advance. The record also
 * picked the case, so `alpha` must be a share for every case that could have been picked.
 */
export function* confirmByRecord(
  { base, holds, proven }: Suspicion,
  known: readonly Outcome[],
  alpha: number,
  drawHeads: DrawMore,
): Drawing<Answer> {
  const heads = [...known];
  const tableOf = (size = heads.length) => ({
    base,
    head: counted({ samples: 0, passes: 0 }, heads.slice(0, size), holds),
  });
  let enough = 1;
  const isEnough = () => bestChance([{ base, head: { samples: enough, passes: 0 } }]) <= alpha / 2;
  const { usual, most } = SAMPLES_AGAINST_RECORD;
  while (enough < usual && !isEnough()) enough++;
  for (const [size, share] of [
    [enough, 1 / 2],
    [usual, 1 / 4],
    [most, 1 / 4],
  ] as const) {
    const isShownBy = (head: Count): boolean =>
      proven !== undefined && exactChance([{ base: proven, head }]) <= alpha * share;
    if (size === most && !isShownBy({ ...tableOf().head, samples: size })) break;
    while (heads.length < size) {
      const drawn = yield* drawHeads(Math.min(size - heads.length, heads.length));
      if (drawn.length === 0) return looksBroken(tableOf()) ? 'open' : 'no';
      heads.push(...drawn.flatMap(({ head }) => head ?? []));
      if (!looksBroken(tableOf())) return 'no';
    }
    if (isShownBy(tableOf(size).head)) return 'yes';
  }
  return tableOf().head.passes === 0 ? 'open' : 'no';
}

/** When the draws end. A case that had many samples and still isn't convincing is flaky, and holds up no merge. */
function lastWord(table: Table): Answer {
  const hadItsChance = table.head.samples > FEW_SAMPLES && oddsOfBreak(table) < CONVINCING_ODDS;
  return looksBroken(table) && !hadItsChance ? 'open' : 'no';
}

function looksBroken(table: Table): boolean {
  return isHalved(table) && oddsOfBreak(table) >= 1;
}

function isHalved({ base, head }: Table): boolean {
  return lostOverHalf(base.passes / base.samples, head.passes / head.samples);
}
