import type { OverlapPolicy } from "../contract/definition.ts";
import type { ActiveStatus } from "../contract/run.ts";

export type Verdict = "admit" | "skip" | "replace";

/** What becomes of a new run, given the active runs that it would overlap. Once admitted, it waits for its turn. */
export function overlapVerdict(policy: OverlapPolicy, rivals: readonly ActiveStatus[]): Verdict {
  if (rivals.length === 0) return "admit";
  switch (policy) {
    case "skip":
      return "skip";
    case "queue-one":
      return rivals.includes("queued") ? "skip" : "admit";
    case "replace":
      return "replace";
    case "queue-all":
    case "allow":
      return "admit";
  }
}
