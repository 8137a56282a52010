import { MINUTE } from "./time.ts";

/** The interval of the Cron Trigger in wrangler.toml. */
export const SWEEP_EVERY_MS = 15 * MINUTE;

const SWEEPS_A_DAY = (24 * 60 * MINUTE) / SWEEP_EVERY_MS;
/** A twentieth of the free plan's daily requests. */
const CHECKS_A_DAY = 5000;
const LEAST_CHECKS_EACH_A_DAY = 2;

/** How many of its subscriptions one of the Directory's shards checks in the sweep at this time. */
export function checksDue(subscriptions: number, shards: number, now: number): number {
  // The share is a fraction. Counting from the epoch carries each sweep's remainder over to the next.
  const sweep = Math.floor(now / SWEEP_EVERY_MS);
  const share = CHECKS_A_DAY / SWEEPS_A_DAY / shards;
  const budgeted = Math.floor((sweep + 1) * share) - Math.floor(sweep * share);
  const least = Math.ceil((subscriptions * LEAST_CHECKS_EACH_A_DAY) / SWEEPS_A_DAY);
  return Math.min(subscriptions, Math.max(budgeted, least));
}
