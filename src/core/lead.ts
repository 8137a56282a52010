import { clamp } from "./time.ts";

const SHORTEST_LEAD_MS = 250;
const LONGEST_LEAD_MS = 6000;

/** Nothing is known before the first tick, and a cold start in a crowd takes seconds. */
export const FIRST_LEAD_MS = 3000;

/**
 * How long before its next tick an object should wake, given how long it needed to be ready for this one.
 * Waiting is billed, so the lead shrinks when it can. It shrinks by halves, since crowds come back.
 */
export function nextLeadMs(leadMs: number, neededMs: number): number {
  return Math.round(clamp(Math.max(neededMs * 2, leadMs / 2), SHORTEST_LEAD_MS, LONGEST_LEAD_MS));
}
