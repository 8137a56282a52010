import * as z from "zod";
import { boundedResult, isRecord } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { parse } from "../../contract/parse.ts";
import { isActive, type Report } from "../../contract/run.ts";
import { figuresOf, report as reportSchema } from "../../contract/schemas/report.ts";
import type { Outcome } from "../../core/effects.ts";
import type { Exchange } from "../wire.ts";

/** Stands for a result that is too large even to be read. */
export const TOO_LARGE = { truncated: true, excerpt: `Larger than ${LIMITS.requestBytes / 2 ** 20} MiB.` };

export function isTooLarge(exchange: Exchange): boolean {
  return exchange.kind === "response" && exchange.cut === "size";
}

/** What a webhook or an agent's server says of a run, as a report. `extras` is where it may put `usage` and `nextRunAt`. */
export function reported(report: Report, extras?: unknown): Outcome {
  const { status, result } = report;
  const whole: Report = { ...report, result: boundedResult(result) };
  // Work that was done must not fail for a slip in an extra.
  const read = (extra: object): Partial<Report> => {
    const parsed = parse(reportSchema, { status, ...extra });
    if (!parsed.ok && !isActive(status)) whole.logs = [...(whole.logs ?? []), `Ignored ${parsed.problem.detail}`];
    return parsed.ok ? parsed.value : {};
  };
  const { usage, nextRunAt } = isRecord(extras) ? extras : {};
  for (const figure of usage === undefined ? [] : figuresOf(usage)) {
    const { tokens = whole.usage?.tokens, usd = whole.usage?.usd } = read({ usage: figure }).usage ?? {};
    whole.usage = { tokens, usd };
  }
  if (nextRunAt !== undefined) whole.nextRunAt = read({ nextRunAt }).nextRunAt;
  return { kind: "report", report: whole, httpStatus: 200 };
}

/** A list that servers leave out, or write as null, when it is empty. */
export function maybeList<Entry extends z.ZodType>(entry: Entry): z.ZodType<z.output<Entry>[]> {
  return z
    .array(entry)
    .nullish()
    .transform((entries) => entries ?? []);
}
