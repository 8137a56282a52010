import { boundedCache } from "./cache.ts";
import { DAY_SECONDS, modulo } from "./calendar.ts";
import type { Expression } from "./expression.ts";

/** A word holds half a minute, so that a pattern of seconds is the same two words in every minute. */
const WORD_SECONDS = 30;
const WORDS = DAY_SECONDS / WORD_SECONDS;
const WHOLE_WORD = 2 ** WORD_SECONDS - 1;

/** A set takes 23 KB, so they are shared between schedules and no schedule holds on to one. */
const sets = boundedCache<DayTimes>(128);

/** A set of the seconds of a day. Counting and indexing cost the same for one member as for 86,400. */
export class DayTimes {
  readonly #key: string;
  readonly #words = new Int32Array(WORDS);
  /** For each word, how many members come before it. */
  readonly #ranks = new Int32Array(WORDS + 1);

  private constructor(key: string, fill: (words: Int32Array) => void) {
    this.#key = key;
    fill(this.#words);
    for (let index = 0, total = 0; index < WORDS; index++) {
      total += countBits(this.#words[index] ?? 0);
      this.#ranks[index + 1] = total;
    }
  }

  static #shared(key: string, fill: (words: Int32Array) => void): DayTimes {
    return sets(key, () => new DayTimes(key, fill));
  }

  /** The times at which an expression fires. */
  static firing(expression: Expression): DayTimes {
    return DayTimes.#shared(expression.timeText, (words) => addTimes(words, expression, 1, 0));
  }

  /** The times that any of the expressions covers, where five fields cover whole minutes. */
  static covering(expressions: Expression[]): DayTimes {
    return DayTimes.#shared(`[${expressions.map(({ timeText }) => timeText).join(";")}]`, (words) => {
      for (const expression of expressions) addTimes(words, expression, WHOLE_WORD, WHOLE_WORD);
    });
  }

  static stepping(first: number, step: number): DayTimes {
    return DayTimes.#shared(`${first}+${step}n`, (words) => {
      for (let second = first; second < DAY_SECONDS; second += step) addSecond(words, second);
    });
  }

  get size(): number {
    return this.countBefore(DAY_SECONDS);
  }

  has(second: number): boolean {
    return this.countBefore(second + 1) > this.countBefore(second);
  }

  countBefore(second: number): number {
    const index = Math.floor(second / WORD_SECONDS);
    const earlier = (this.#words[index] ?? 0) & ((1 << (second % WORD_SECONDS)) - 1);
    return (this.#ranks[index] ?? 0) + countBits(earlier);
  }

  /** The member that has `rank` members before it. */
  at(rank: number): number {
    let [low, high] = [0, DAY_SECONDS - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.countBefore(middle + 1) > rank) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  without(other: DayTimes): DayTimes {
    if (other.size === 0) return this;
    return DayTimes.#shared(`(${this.#key})-(${other.#key})`, (words) => {
      for (let index = 0; index < WORDS; index++)
        words[index] = (this.#words[index] ?? 0) & ~(other.#words[index] ?? 0);
    });
  }

  /** Adds the members of `other`, later by a clock change (a multiple of 30 seconds) and wrapped at midnight. */
  withDelayed(other: DayTimes, seconds: number): DayTimes {
    const delay = Math.round(seconds / WORD_SECONDS);
    return DayTimes.#shared(`(${this.#key})|(${other.#key})>${delay}`, (words) => {
      for (let index = 0; index < WORDS; index++) {
        words[index] = (this.#words[index] ?? 0) | (other.#words[modulo(index - delay, WORDS)] ?? 0);
      }
    });
  }
}

/** The two default words stand in for a missing seconds field. */
function addTimes(words: Int32Array, { hours, minutes, seconds }: Expression, ...defaults: [number, number]): void {
  const pattern = new Int32Array(seconds ? [0, 0] : defaults);
  for (const second of seconds ?? []) addSecond(pattern, second);
  const [early = 0, late = 0] = pattern;
  for (const hour of hours) {
    for (const minute of minutes) {
      const index = (hour * 60 + minute) * 2;
      words[index] = (words[index] ?? 0) | early;
      words[index + 1] = (words[index + 1] ?? 0) | late;
    }
  }
}

function addSecond(words: Int32Array, second: number): void {
  const index = Math.floor(second / WORD_SECONDS);
  words[index] = (words[index] ?? 0) | (1 << (second % WORD_SECONDS));
}

/** Sums neighbouring bits, then pairs, then the four bytes. */
function countBits(word: number): number {
  const pairs = word - ((word >> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >> 4)) & 0x0f0f0f0f, 0x01010101) >> 24;
}
