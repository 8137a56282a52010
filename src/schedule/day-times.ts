import { boundedCache } from "./cache.ts";
import { DAY_SECONDS, modulo } from "./calendar.ts";
import type { Expression } from "./expression.ts";

/** A word holds half a minute, so that a pattern of seconds is the same two words in every minute. */
const WORD_SECONDS = 30;
const WORDS = DAY_SECONDS / WORD_SECONDS;
const WHOLE_MINUTE = Array.from({ length: 60 }, (_, second) => second);

/** A set takes 23 KB, so they are shared between schedules and no schedule holds on to one. */
const sets = boundedCache<DayTimes>(128);

/** Sets and covers go by number in the keys of the sets that are made from them, which keeps those keys short. */
let nextId = 0;

/** The times of day of some exclusions, in which five fields cover whole minutes. */
export interface Cover {
  id: number;
  expressions: Expression[];
}

const covers = boundedCache<Cover>(1000);

export function coverOf(expressions: Expression[]): Cover {
  return covers(expressions.map(({ timeText }) => timeText).join(";"), () => ({ id: nextId++, expressions }));
}

/** A set of the seconds of a day. Counting and indexing cost the same for one member as for 86,400. */
export class DayTimes {
  readonly #id = nextId++;
  readonly #words = new Int32Array(WORDS);
  /** For each word, how many members come before it. */
  readonly #ranks = new Int32Array(WORDS + 1);

  private constructor(fill: (words: Int32Array) => void) {
    fill(this.#words);
    for (let index = 0, total = 0; index < WORDS; index++) {
      total += countBits(this.#words[index] ?? 0);
      this.#ranks[index + 1] = total;
    }
  }

  static #shared(key: string, fill: (words: Int32Array) => void): DayTimes {
    return sets(key, () => new DayTimes(fill));
  }

  /** The times at which an expression fires. */
  static firing(expression: Expression): DayTimes {
    return DayTimes.#shared(expression.timeText, (words) => addTimes(words, expression, [0]));
  }

  /** The times that lie in any of the parts. */
  static covering(parts: Cover[]): DayTimes {
    return DayTimes.#shared(`covering ${parts.map(({ id }) => id).join()}`, (words) => {
      for (const expression of parts.flatMap(({ expressions }) => expressions))
        addTimes(words, expression, WHOLE_MINUTE);
    });
  }

  static stepping(first: number, step: number): DayTimes {
    return DayTimes.#shared(`every ${step} from ${first}`, (words) => {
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
    return DayTimes.#shared(`#${this.#id} without #${other.#id}`, (words) => {
      for (let index = 0; index < WORDS; index++)
        words[index] = (this.#words[index] ?? 0) & ~(other.#words[index] ?? 0);
    });
  }

  /** Adds the members of `other`, later by a clock change (a multiple of 30 seconds) and wrapped at midnight. */
  withDelayed(other: DayTimes, seconds: number): DayTimes {
    const delay = Math.round(seconds / WORD_SECONDS);
    return DayTimes.#shared(`#${this.#id} with #${other.#id} + ${delay}`, (words) => {
      for (let index = 0; index < WORDS; index++) {
        words[index] = (this.#words[index] ?? 0) | (other.#words[modulo(index - delay, WORDS)] ?? 0);
      }
    });
  }
}

function addTimes(words: Int32Array, { hours, minutes, seconds }: Expression, defaultSeconds: number[]): void {
  const pattern = new Int32Array(2);
  for (const second of seconds ?? defaultSeconds) addSecond(pattern, second);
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
