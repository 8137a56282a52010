import { shorten } from "../../contract/json.ts";
import { RUN_REASONS, type Run, type RunStatus, type Usage } from "../../contract/run.ts";
import { type Color, type Styled, say } from "./output.ts";
import { type Cell, headings, sayFields, sayTable } from "./table.ts";
import { duration, localTime, localZone, when } from "./time.ts";

const COLORS: Record<RunStatus, Color> = {
  queued: "cyan",
  running: "cyan",
  waiting: "yellow",
  interrupted: "yellow",
  completed: "green",
  failed: "red",
  cancelled: "yellow",
  skipped: "dim",
  missed: "red",
};

export function statusCell(status: RunStatus): Styled {
  return { text: status, color: COLORS[status] };
}

export function runHeadings(): Cell[] {
  return headings("scheduled", "status", "cause", "took", "run", "detail");
}

export function runRow(run: Run): Cell[] {
  const took = run.durationMs === null ? null : duration(run.durationMs);
  return [localTime(run.scheduledAt), statusCell(run.status), run.cause, took, run.id, shorten(detailOf(run), 100)];
}

function detailOf({ count = 1, error, reason, result, attempts }: Run): string {
  const outcome = result === null ? attempts.at(-1)?.error : JSON.stringify(result);
  const why = error ?? (reason && RUN_REASONS[reason]) ?? outcome ?? "";
  return [count > 1 && `${count} ticks:`, why.split("\n")[0]].filter(Boolean).join(" ");
}

export function usageText({ tokens, usd }: Usage): string {
  return [tokens !== undefined && `${tokens} tokens`, usd !== undefined && `$${+usd.toFixed(4)}`]
    .filter(Boolean)
    .join(", ");
}

export function sayRun(run: Run, { withLogs = true } = {}): void {
  sayFields({
    Run: run.id,
    Status: statusCell(run.status),
    Reason: run.reason && `${run.reason}: ${RUN_REASONS[run.reason]}`,
    Cause: run.cause,
    Scheduled: `${localTime(run.scheduledAt)} ${localZone()}`,
    Ticks: run.count,
    Took: run.durationMs !== null && duration(run.durationMs),
    "Next attempt": run.nextAttemptAt && when(run.nextAttemptAt),
    Usage: run.usage && usageText(run.usage),
    Result: run.result !== null && JSON.stringify(run.result),
  });
  if (run.error) say(`\n${run.error}`, "red");
  if (run.attempts.some(({ error }) => error)) {
    say();
    const rows = run.attempts.map((each) => [
      each.number,
      localTime(each.startedAt),
      each.outcome,
      each.httpStatus,
      each.error,
    ]);
    sayTable([headings("attempt", "started", "outcome", "http", "error"), ...rows]);
  }
  if (withLogs && run.logs.length > 0) say(`\n${run.logs.join("\n")}`);
}
