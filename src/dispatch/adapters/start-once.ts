import { v5 as uuidV5 } from "uuid";
import type { Call, StartCall } from "../../core/effects.ts";
import { MINUTE } from "../../core/time.ts";
import type { Trouble } from "../outcomes.ts";
import type { Exchange } from "../wire.ts";

// Agent servers do not deduplicate. So a run's work is filed under an id that follows from the run, and every start
// begins with a look for that id. The look also tells a server that is down from a start that was lost, which the
// runtime reports alike.

/** How long a start that got no answer may still turn up, having been held in a proxy or by a slow handler. */
const IN_FLIGHT_MS = MINUTE;

/** For a cancel that finds nothing after a start that got no answer. It has the cancel tried again. */
export const NOT_THERE_YET: Exchange = { kind: "unreachable", error: "The start has not turned up at the target." };

/** The id of a run's A2A context or LangGraph thread. */
export function uuidOf({ runId }: Call): string {
  return uuidV5(`urn:belfry:${runId}`, uuidV5.URL);
}

/** Trouble with a request that starts no work is safe to try again, however it ended. */
export function troubleBeforeStart(call: StartCall, trouble: Trouble): Trouble {
  const { error, httpStatus } = trouble;
  if (trouble.kind === "failed") return call.uncertainSince === null ? trouble : unknownOutcome(error);
  const retryAfterMs = "retryAfterMs" in trouble ? trouble.retryAfterMs : null;
  return { kind: "unavailable", uncertain: false, retryAfterMs, error, httpStatus };
}

/** To find no trace of an earlier start does not prove that it was not accepted: look again, or give up. */
export function noTraceOfStart({ uncertainSince }: StartCall, finding: string): Trouble {
  if (Date.now() - (uncertainSince ?? 0) >= IN_FLIGHT_MS) return unknownOutcome(finding);
  const error = `An earlier start may still be on its way. ${finding}`;
  return { kind: "unavailable", uncertain: true, retryAfterMs: null, httpStatus: null, error };
}

export function unknownOutcome(finding: string): Trouble {
  const error = `An earlier start may have been accepted, so none was sent again. If the work was not done, retry the run. ${finding}`;
  return { kind: "failed", reason: "unknown_outcome", httpStatus: null, error };
}
