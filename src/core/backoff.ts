import { fractionOf } from "./hash.ts";
import { MINUTE, SECOND } from "./time.ts";

const LONGEST_MS = 15 * MINUTE;

/** Doubles from a second. The seed spreads those who fail together over the upper half of the delay. */
export function backoffMs(failures: number, seed: string): number {
  const ceiling = Math.min(SECOND * 2 ** (failures - 1), LONGEST_MS);
  return Math.round(ceiling * (1 - fractionOf(seed, failures) / 2));
}
