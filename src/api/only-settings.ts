import { ok, type Result, refuseField } from "../contract/problems.ts";

const STEERED = "Is not a setting. Use POST …/pause or …/resume.";
/** Fields that people try to set, and that would otherwise be passed over as part of a read. */
const NOT_SETTINGS = {
  state: STEERED,
  pause: STEERED,
  paused: STEERED,
  override: STEERED,
  nextRunAt: "Follows from the schedule. Change that, or run now with POST …/trigger.",
};

/** What was read, and so has a `createdAt`, may be sent back whole. */
export function checkOnlySettings(fields: object): Result<null> {
  const mistaken = Object.entries(NOT_SETTINGS).find(([field]) => field in fields);
  return mistaken && !("createdAt" in fields) ? refuseField(...mistaken) : ok(null);
}
