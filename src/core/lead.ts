import { clamp } from "./time.ts";

const SHORTEST_LEAD_MS = 250;
const LONGEST_LEAD_MS = 6000;

/** Nothing is known before the first tick, and a cold start in a crowd takes seconds. */
export const FIRST_LEAD_MS = 4000;

/** What one object takes of its thread: to start cold and claim a tick, and to send it. Measured on the local runtime. */
const CLAIM_MS = 4;
const SEND_MS = 0.09;
/** Less than the shortest interval, and the shortest timeout. */
const LONGEST_QUIET_MS = 700;

/** An object's place among those that share its thread and are due at the same instant. */
export interface Place {
  ahead: number;
  behind: number;
}

/**
 * How long before its next tick an object should wake, given how long it needed to be ready for this one, and how
 * many have to get ready after it. Waiting is billed, so the lead shrinks when it can: by halves, since crowds return.
 */
export function nextLeadMs(leadMs: number, neededMs: number, behind = 0): number {
  const wantedMs = Math.max(neededMs * 2, SHORTEST_LEAD_MS + behind * CLAIM_MS, leadMs / 2);
  return Math.round(clamp(wantedMs, SHORTEST_LEAD_MS, LONGEST_LEAD_MS));
}

/**
 * How long after the instant to send. A thread whose timers all fire at once sends nothing until it has built every
 * request, and then opens a connection for each. In single file, the first leave at once and the rest reuse theirs.
 */
export function sendDelayMs({ ahead }: Place): number {
  return Math.floor(ahead * SEND_MS);
}

/** How long after the instant the crowd has surely left. Until then, reading and storing answers would hold it up. */
export function quietDelayMs({ ahead, behind }: Place): number {
  return Math.min(Math.floor((ahead + behind) * SEND_MS * 4), LONGEST_QUIET_MS);
}
