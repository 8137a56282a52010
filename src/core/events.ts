import type { BackfillRequest, TriggerRequest } from "../contract/api.ts";
import type { Definition } from "../contract/definition.ts";
import type { Report } from "../contract/run.ts";
import type { Source } from "../contract/subscription.ts";
import type { Call, GateOutcome, Outcome } from "./effects.ts";
import type { FinishedRun } from "./model.ts";

export interface Steering {
  type: "pause" | "resume" | "reset";
  by: string;
  reason: string | null;
  /** Meant for the whole agent, and not for this subscription in particular. */
  isForAgent?: boolean;
}

/** What someone asks of a subscription. It may be refused. */
export type Command =
  | { type: "define"; definition: Definition; source: Source; origin: string }
  | Steering
  | { type: "trigger"; request: TriggerRequest; minGapMs: number }
  | { type: "retry"; of: FinishedRun; minGapMs: number }
  | { type: "backfill"; request: BackfillRequest }
  | { type: "stop-backfill" }
  | { type: "cancel"; runId: string }
  | { type: "report"; runId: string; report: Report };

/** What the shell has learned. */
export type News =
  | { type: "wake" }
  | { type: "replied"; call: Call; attempt: number; sentAt: number; outcome: Outcome }
  | { type: "polled"; runId: string; askedAt: number; outcome: Outcome }
  | { type: "gate-answered"; runId: string; outcome: GateOutcome }
  | { type: "slot-granted"; runId: string }
  | { type: "errand-done"; number: number; mustWait: boolean };

export type Event = Command | News;
