import cronstrue from "cronstrue";
import type { Timing } from "../contract/definition.ts";
import { splitFields } from "./expression-text.ts";
import { clockAt } from "./zone.ts";

export function summarize(timing: Timing): string {
  const zone = timing.timezone === "UTC" ? "" : ` (${timing.timezone})`;
  if (timing.cron === null)
    return timing.at === null ? `Every ${timing.everySeconds} seconds` : `Once, at ${timing.at}`;
  const options = { use24HourTimeFormat: true, throwExceptionOnParseError: false };
  return cronstrue.toString(splitFields(timing.cron).join(" "), options) + zone;
}

export function clockChangeNote(timing: Timing, tick: number): string | null {
  return clockAt(tick, timing.timezone).moved === 0 ? null : "The clocks have just changed.";
}
