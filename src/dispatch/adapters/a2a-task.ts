import * as z from "zod";
import { isActive, type Report } from "../../contract/run.ts";
import type { Outcome } from "../../core/effects.ts";
import { maybeList, reported } from "./agent-report.ts";

const text = z.string().nullish();
const part = z.object({ text, data: z.unknown().optional(), url: text, filename: text, mediaType: text });
const content = z.object({ parts: maybeList(part), metadata: z.unknown().optional() });

export const task = z.object({
  id: z.string(),
  contextId: text,
  status: z.object({ state: text, message: content.nullish() }),
  artifacts: maybeList(content),
  metadata: z.unknown().optional(),
});

/** An agent that has its answer at once may send a message, and keep no task. */
export const sendResult = z.union([z.object({ task }), z.object({ message: content })]);

export type Task = z.output<typeof task>;
type Content = z.output<typeof content>;

const STATUSES = new Map<Task["status"]["state"], Report["status"]>([
  ["TASK_STATE_SUBMITTED", "queued"],
  ["TASK_STATE_WORKING", "running"],
  ["TASK_STATE_INPUT_REQUIRED", "waiting"],
  ["TASK_STATE_AUTH_REQUIRED", "waiting"],
  ["TASK_STATE_COMPLETED", "completed"],
  ["TASK_STATE_FAILED", "failed"],
  ["TASK_STATE_REJECTED", "failed"],
  ["TASK_STATE_CANCELED", "cancelled"],
]);

export function statusOf({ status }: Task): Report["status"] {
  return STATUSES.get(status.state) ?? "running";
}

export function taskOutcome(task: Task, overrides?: Partial<Report>): Outcome {
  const { state, message } = task.status;
  const status = statusOf(task);
  const remarks = message ? [message] : [];
  const said = textOf(remarks);
  const report: Report = { status };
  if (status === "completed") report.result = resultOf(task.artifacts.length > 0 ? task.artifacts : remarks);
  else if (!isActive(status)) report.error = said || `The task ended as ${state}.`;
  else if (said) report.logs = [said];
  return reported({ ...report, ...overrides }, task.metadata);
}

export function messageOutcome(message: Content): Outcome {
  return reported({ status: "completed", result: resultOf([message]) }, message.metadata);
}

/** A file's bytes are left out: its name and address are what a history has use for. */
function resultOf(contents: Content[]): unknown {
  const parts = contents.flatMap(({ parts }) => parts);
  const found = {
    text: textOf(contents),
    data: parts.flatMap(({ data }) => (data == null ? [] : [data])),
    files: parts.filter(({ text, data }) => text == null && data == null),
  };
  return Object.fromEntries(Object.entries(found).filter(([, value]) => value.length > 0));
}

/** An artifact's text parts are the chunks in which it was streamed. */
function textOf(contents: Content[]): string {
  const texts = contents.map(({ parts }) => parts.map(({ text }) => text ?? "").join(""));
  return texts.filter(Boolean).join("\n\n");
}
