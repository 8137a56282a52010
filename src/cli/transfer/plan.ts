import { type Definition, REDACTED } from "../../contract/definition.ts";
import { sameJson } from "../../contract/json.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { definitionOf, type Entry } from "./file.ts";

/** What applying one entry takes. */
export interface Step {
  entry: Entry;
  change: "created" | "updated" | "unchanged" | "finished";
  define: boolean;
  steer: "pause" | "resume" | null;
  declare: boolean;
}

export function stepFor(entry: Entry, stored: Subscription | undefined): Step {
  // Made anew, it would run again what has already run.
  if (!stored && entry.state === "finished")
    return { entry, change: "finished", define: false, steer: null, declare: false };

  const define = !stored || !sameJson(withKnownHeaders(entry.definition, stored), definitionOf(stored));
  const declare = entry.source === "declared" && stored?.source !== "declared";
  const steer = steerFor(entry, stored);
  const change = !stored ? "created" : define || declare || steer ? "updated" : "unchanged";
  return { entry, change, define, steer, declare };
}

/** A file never lifts a pause: someone may have set that since, for a reason. */
function steerFor({ override }: Entry, stored: Subscription | undefined): Step["steer"] {
  if (override === "paused") return stored?.override === "paused" ? null : "pause";
  return override === "resumed" && !stored?.override ? "resume" : null;
}

function withKnownHeaders({ target, ...rest }: Definition, stored: Subscription): Definition {
  const headers = Object.entries(target.headers).map(([name, value]) => [
    name,
    value === REDACTED ? (stored.target.headers[name] ?? value) : value,
  ]);
  return { ...rest, target: { ...target, headers: Object.fromEntries(headers) } };
}
