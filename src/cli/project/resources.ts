import { checkJob } from "../../engine/declaration.ts";
import { isRejected } from "../../engine/job.ts";
import { summarize } from "../../schedule/summary.ts";
import { EXIT } from "../exit.ts";
import type { Session } from "../session.ts";
import { say, warn } from "../terminal/output.ts";
import { headings, sayTable } from "../terminal/table.ts";
import { createLoader } from "./loader.ts";

export async function resources(session: Session, dir: string | undefined): Promise<void> {
  const entries = Object.entries(await createLoader(dir).crons());
  const rejected = entries.flatMap(([id, job]) => (isRejected(job) ? { id, reason: job.loadError } : []));
  const jobs = entries.flatMap(([id, job]) => {
    if (isRejected(job)) return [];
    const definition = checkJob(job);
    const { name, description, cron, everySeconds, at, timezone, enabled } = definition;
    return { id, name, description, cron, everySeconds, at, timezone, enabled, summary: summarize(definition) };
  });

  session.answer({ jobs, rejected }, () => {
    const rows = jobs.map(({ id, cron, timezone, enabled, summary }) => [
      id,
      cron,
      timezone,
      enabled ? "yes" : "no",
      summary,
    ]);
    if (rows.length > 0) sayTable([headings("job", "expression", "zone", "enabled", "schedule"), ...rows]);
    else if (rejected.length === 0) say("The folder has no jobs.");
    for (const { id, reason } of rejected) warn(`! ${id} is rejected. ${reason}`);
  });
  if (rejected.length > 0) process.exitCode = EXIT.failed;
}
