import * as z from "zod";
import { isRecord, shorten } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { REPORT_STATUSES, type Report, type Usage } from "../run.ts";
import { instant, json, label, listOf, payload } from "./values.ts";

/** Engines in other languages write null for what they leave out. */
function optional<Schema extends z.ZodType>(schema: Schema): z.ZodOptional<z.ZodType<z.output<Schema> | undefined>> {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

const amount = z.number().min(0).max(Number.MAX_SAFE_INTEGER);
const address = z.string().max(LIMITS.urlLength);

/** Unknown fields are ignored: refusing an engine's last word would lose the run's outcome. */
export const report: z.ZodType<Report> = z.object({
  status: z.enum(REPORT_STATUSES),
  result: json(LIMITS.resultBytes).optional(),
  error: optional(z.string().overwrite((text) => shorten(text, LIMITS.errorLength))),
  logs: optional(listOf(z.string(), LIMITS.reportLines)),
  logOffset: optional(z.int().min(0)),
  usage: optional(z.object({ tokens: optional(amount), usd: optional(amount) })),
  nextRunAt: optional(instant),
  statusUrl: optional(address),
  cancelUrl: optional(address),
  executor: optional(label.min(1)),
  leaseSeconds: optional(z.number().min(1).max(LIMITS.durationSeconds)),
});

/** A usage in parts to check one at a time, so that a slip in one figure does not keep the other out of the budget. */
export function figuresOf(usage: unknown): Usage[] {
  return (isRecord(usage) ? [{ tokens: usage.tokens }, { usd: usage.usd }] : [usage]) as Usage[];
}

export const gateAnswer = z.object({ fire: z.boolean(), payload: payload.optional() });
