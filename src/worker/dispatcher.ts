import { WorkerEntrypoint } from "cloudflare:workers";
import type { Alert, AlertSummary } from "../contract/messages.ts";
import type { CancelCall, FollowCall, GateCall, GateOutcome, Outcome, StartCall } from "../core/effects.ts";
import { createDispatch, type Dispatch, type NotifyFailure } from "../dispatch/dispatch.ts";
import type { Wire } from "../dispatch/wire.ts";
import { type Env, settingsOf } from "../settings.ts";

/** Where the objects hand over whatever is to be sent. */
export class Dispatcher extends WorkerEntrypoint<Env> implements Dispatch {
  readonly #dispatch = createDispatch(settingsOf(this.env), (request) => fetch(request));

  start(call: StartCall, wire: Wire): Promise<Outcome> {
    return this.#dispatch.start(call, wire);
  }

  gate(call: GateCall): Promise<GateOutcome> {
    return this.#dispatch.gate(call);
  }

  poll(call: FollowCall): Promise<Outcome> {
    return this.#dispatch.poll(call);
  }

  cancel(call: CancelCall): Promise<void> {
    return this.#dispatch.cancel(call);
  }

  notify(url: string, alert: Alert | AlertSummary): Promise<NotifyFailure | null> {
    return this.#dispatch.notify(url, alert);
  }
}
