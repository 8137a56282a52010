import * as z from "zod";
import { isRecord } from "../../contract/json.ts";
import type { Report } from "../../contract/run.ts";
import type { Outcome } from "../../core/effects.ts";
import { maybeList, reported } from "./agent-report.ts";

export const runList = z.array(z.object({ run_id: z.string(), status: z.string(), created_at: z.string() }));

export const thread = z.object({
  status: z.string(),
  values: z.unknown().optional(),
  /** By the id of the task that raised them. */
  interrupts: z.record(z.string(), maybeList(z.object({ value: z.unknown().optional() }))).nullish(),
});

export const threadState = z.object({
  tasks: maybeList(z.object({ name: z.string(), error: z.unknown().optional() })),
});

const meteredMessage = z.object({ usage_metadata: z.object({ total_tokens: z.number().min(0) }) });

export type GraphRun = z.output<typeof runList>[number];
export type Thread = z.output<typeof thread>;

export function isUnderWay({ status }: GraphRun): boolean {
  return status === "pending" || status === "running";
}

/** A person resumes a graph with a new run on its thread, so it is the thread that Belfry's run stands for. */
export function statusOf(thread: Thread, runs: GraphRun[]): Report["status"] {
  if (runs.some(isUnderWay)) return runs.every(({ status }) => status === "pending") ? "queued" : "running";
  // A run is marked as ended a moment before its thread has the outcome.
  if (thread.status === "busy") return "running";
  const latest = runs.toSorted((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at)).at(-1);
  // An interrupted run was stopped. An interrupted thread waits for a person.
  if (latest === undefined || latest.status === "interrupted") return "cancelled";
  if (latest.status !== "success") return "failed";
  return thread.status === "interrupted" ? "waiting" : "completed";
}

export function threadOutcome({ values, interrupts }: Thread, report: Report): Outcome {
  const questions = Object.values(interrupts ?? {}).flatMap((raised) => raised.map(({ value }) => value));
  const logs = questions.map((value) => (typeof value === "string" ? value : JSON.stringify(value ?? null)));
  return reported(
    {
      ...report,
      ...(report.status === "completed" && { result: values ?? null }),
      ...(report.status === "waiting" && { logs }),
      usage: usageOf(values),
    },
    values,
  );
}

export function errorOf({ tasks }: z.output<typeof threadState>): string | undefined {
  const failed = tasks.find(({ error }) => error);
  if (!failed) return undefined;
  const { name, error } = failed;
  return `The node "${name}" failed: ${String(isRecord(error) ? error.message : error)}`;
}

/** Chat models note their tokens on each message, and the thread holds this run's messages alone. */
function usageOf(values: unknown): Report["usage"] {
  const messages = isRecord(values) && Array.isArray(values.messages) ? values.messages : [];
  const counts = messages.flatMap(
    (message) => meteredMessage.safeParse(message).data?.usage_metadata.total_tokens ?? [],
  );
  return counts.length > 0 ? { tokens: counts.reduce((sum, count) => sum + count) } : undefined;
}
