import type { Delivery } from "../contract/messages.ts";
import type { TickContext } from "./job.ts";

/** The part of a handler's or a gate's context that Belfry supplies. */
export function tickOf({
  trigger,
  runId,
  schedule,
  payload,
  previous,
}: Delivery): Omit<TickContext, "signal" | "belfry" | "context" | "log"> {
  return {
    jobId: trigger,
    runId,
    scheduledAt: new Date(schedule.scheduledAt),
    payload,
    objective: schedule.objective,
    catchup: schedule.catchup,
    manual: schedule.manual,
    previous: previous && { scheduledAt: new Date(previous.scheduledAt), result: previous.result },
  };
}
