import type { CancelCall, FollowCall, Outcome, StartCall } from "../../core/effects.ts";
import type { Http } from "../http.ts";
import type { Exchange } from "../wire.ts";

/** For a request that starts no work: a poll, a cancel, a gate or an alert. */
export const BRIEF_TIMEOUT_MS = 30_000;

/** One target type's protocol. It says what happened; what follows from that is the core's to decide. */
export interface Adapter {
  start(call: StartCall, http: Http): Promise<Outcome>;
  /** Called for as long as the run is open, once a report has given a `statusUrl`. */
  poll?(call: FollowCall, http: Http): Promise<Outcome>;
  /** Returns its last exchange, or null if there was nothing to cancel. It is called again if that may yet succeed. */
  cancel?(call: CancelCall, http: Http): Promise<Exchange | null>;
}
