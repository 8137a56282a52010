import type { Client } from "../client/client.ts";
import { delay, persist } from "../client/delay.ts";
import { isActive, type Run, type RunStatus } from "../contract/run.ts";
import type { SubscriptionName } from "../contract/subscription.ts";
import type { Session } from "./session.ts";
import { runHeadings, runRow } from "./terminal/run-view.ts";
import { sayTable } from "./terminal/table.ts";

const POLL_MS = 1000;
const OUTAGE_MS = 300_000;
/** Rows come one at a time, so the columns cannot be measured first. */
const COLUMN_WIDTHS = [19, 11, 8, 7, 37];

/** Prints the latest runs, and then each new run and each change of status, until the process is ended. */
export async function followRuns(
  session: Session,
  name: SubscriptionName,
  { status, limit }: { status?: RunStatus; limit: number },
): Promise<void> {
  const known = new Map<string, RunStatus>();
  const look = createLook(session.client, name, known);
  let runs = await look();
  if (!session.wantsJson) sayTable([runHeadings()], COLUMN_WIDTHS);

  for (let most = limit; ; most = Infinity) {
    const changed = runs.filter((run) => known.get(run.id) !== run.status);
    for (const run of changed) known.set(run.id, run.status);
    const wanted = changed.filter((run) => status === undefined || run.status === status);
    for (const run of wanted.slice(0, most).toReversed()) {
      if (session.wantsJson) console.log(JSON.stringify(run));
      else sayTable([runRow(run)], COLUMN_WIDTHS);
    }
    await delay(POLL_MS);
    runs = await persist(look, OUTAGE_MS);
  }
}

/** Each look gives the runs that may have changed, newest first. While nothing happens, it costs one small request. */
function createLook(client: Client, name: SubscriptionName, known: Map<string, RunStatus>): () => Promise<Run[]> {
  let lastCounters = "";
  return async () => {
    const { counters, activeRuns, lastRun } = await client.getSubscription(name);
    if (activeRuns === 0 && JSON.stringify(counters) === lastCounters) return [];
    const { runs } = await client.listRuns(name);

    // A retry or a backfill belongs to an old tick, which the newest page may not reach.
    const elsewhere = new Set([...known].flatMap(([id, status]) => (isActive(status) ? id : [])));
    if (lastRun && !known.has(lastRun.id)) elsewhere.add(lastRun.id);
    for (const { id } of runs) elsewhere.delete(id);
    const older = await Promise.all(
      [...elsewhere].map((id) => client.getRun({ agent: name.agent, subscription: name.id, id })),
    );
    lastCounters = JSON.stringify(counters);
    return [...runs, ...older];
  };
}
