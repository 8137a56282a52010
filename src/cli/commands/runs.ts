import { type Command, Option } from "commander";
import { delay } from "../../client/delay.ts";
import { type JobOptions, runJob } from "../../client/run-job.ts";
import type { BackfillRequest, Triggered } from "../../contract/api.ts";
import { LIMITS } from "../../contract/limits.ts";
import { isActive, RUN_STATUSES, type Run, type RunStatus } from "../../contract/run.ts";
import type { SubscriptionName } from "../../contract/subscription.ts";
import { toAddress, toCount, toJson } from "../arguments.ts";
import { interruption, UsageError } from "../exit.ts";
import { followRuns } from "../follow.ts";
import { type Address, Session } from "../session.ts";
import { collect, say, sayJson, warn, withProgress } from "../terminal/output.ts";
import { runHeadings, runRow, sayRun } from "../terminal/run-view.ts";
import { nameOf, sayGap } from "../terminal/subscription-view.ts";
import { sayTable } from "../terminal/table.ts";
import { localZone } from "../terminal/time.ts";

const FORCE_HELP = `reach back further than the ${LIMITS.historyDays} days in which a repeat is noticed`;

export function addRunCommands(program: Command): void {
  const session = new Session(program);
  const command = (name: string, description: string): Command =>
    program.command(name).description(description).argument("<agent/id>", "the subscription", toAddress);

  command("runs", "list a subscription's runs, newest last")
    .option("-f, --follow", "go on printing runs as they change")
    .addOption(new Option("--status <status>", "only those with this status").choices(RUN_STATUSES))
    .option("-n, --limit <count>", "how many", toCount, 20)
    .action(async (address, options) => listRuns(session, await session.subscriptionAt(address), options));

  withTriggerFlags(command("trigger", "start a run now, under the overlap policy")).action(
    async (address, { idempotencyKey, ...request }) => {
      const name = await session.subscriptionAt(address);
      session.answer(await session.client.trigger(name, request, { idempotencyKey }), sayTriggered);
    },
  );

  withTriggerFlags(command("run", "start a run now and wait; exits with 1 if it fails")).action((address, options) =>
    run(session, address, options),
  );

  command("cancel", "cancel an active run")
    .argument("[run]", "its id, if several are active")
    .action(async (address, id) => {
      const name = await session.subscriptionAt(address);
      const runName = { agent: name.agent, subscription: name.id, id: id ?? (await onlyActiveRun(session, name)) };
      session.answer(await session.client.cancelRun(runName), (cancelled) => say(`Cancelled ${cancelled.id}.`));
    });

  command("retry", "run a finished run's tick again")
    .argument("<run>", "its id")
    .action(async (address, id) => {
      const { agent, id: subscription } = await session.subscriptionAt(address);
      session.answer(await session.client.retryRun({ agent, subscription, id }), sayTriggered);
    });

  command("backfill", "run the past ticks that were never sent, in order")
    .option("--from <time>", "the first tick's time at the earliest, such as 2027-01-04T00:00:00Z")
    .option("--to <time>", "the last tick's time at the latest (default: now)")
    .option("--force", FORCE_HELP)
    .option("--wait", "wait until it has reached every tick")
    .addOption(new Option("--stop", "stop the backfill that is under way").conflicts(["from", "to", "wait"]))
    .action(async (address, { stop, wait, from, to = new Date().toISOString(), force }) => {
      if (!stop && !from) throw new UsageError("Say where to start: --from <time>.");
      const name = await session.subscriptionAt(address);
      if (!stop) return backfill(session, name, { from, to, force }, wait);
      await session.client.stopBackfill(name);
      session.answer({ stopped: true }, () => say("The backfill stops after its current run."));
    });
}

function withTriggerFlags(command: Command): Command {
  return command
    .option("--payload <json>", "JSON or @file, in place of the subscription's payload", toJson)
    .option("--scheduled-at <time>", "the tick to fire; a second firing gives the first one's run")
    .option("--idempotency-key <key>", "calls with the same key make one run")
    .option("--force", FORCE_HELP);
}

async function listRuns(
  session: Session,
  name: SubscriptionName,
  { follow, status, limit }: { follow?: boolean; status?: RunStatus; limit: number },
): Promise<void> {
  const subscription = await session.read(name);
  if (follow) return followRuns(session, name, { status, limit });
  const runs = await collect(
    "runs",
    session.client.runs(name, { status, limit: Math.min(limit, LIMITS.pageSize) }),
    limit,
  );
  if (session.wantsJson) return sayJson(runs);
  if (runs.length === 0) {
    say(`No ${status ? `${status} ` : ""}runs.`);
  } else {
    sayTable([runHeadings(), ...runs.toReversed().map(runRow)]);
    const hints = "`belfry show <agent/id> <run>` has a run's log, and `retry` runs its tick again.";
    say(`\nTimes are in ${localZone()}. ${hints}`, "dim");
  }
  const isWhole = runs.length < limit;
  if (!status) sayGap(subscription, isWhole ? undefined : runs.at(-1)?.scheduledAt);
}

function sayTriggered({ run, deduplicated }: Triggered): void {
  if (deduplicated) say("This had been asked for before, so no new run was made.\n");
  sayRun(run);
}

async function run(session: Session, { agent, id }: Address, options: Partial<JobOptions>): Promise<void> {
  let status: RunStatus | undefined;
  let linesShown = 0;
  const onUpdate = (update: Run): void => {
    const why = update.status === "interrupted" ? `: ${update.attempts.at(-1)?.error}` : "";
    if (update.status !== status && isActive(update.status)) warn(`${update.id} is ${update.status}${why}`);
    for (const line of update.logs.slice(linesShown)) warn(line);
    status = update.status;
    linesShown = update.logs.length;
  };
  const { client } = session;
  const result = await runJob({ ...options, client, agent, subscription: id, signal: interruption(), onUpdate });
  session.answer(result, () => sayRun(result.run, { withLogs: false }));
  process.exitCode = result.exitCode;
}

async function onlyActiveRun(session: Session, name: SubscriptionName): Promise<string> {
  const ids = (await session.activeRuns(name)).map(({ id }) => id);
  const [id] = ids;
  if (id === undefined) throw new UsageError(`${nameOf(name)} has no active run.`);
  if (ids.length > 1) throw new UsageError(`Several runs are active. Name one: ${ids.join(", ")}.`);
  return id;
}

async function backfill(
  session: Session,
  name: SubscriptionName,
  request: BackfillRequest,
  wait = false,
): Promise<void> {
  const started = await session.client.backfill(name, request);
  session.answer(started, () =>
    say(
      `Backfilling ${started.ticks} ${started.ticks === 1 ? "tick" : "ticks"}. Those that were sent before are passed over.`,
    ),
  );
  if (!wait) return;
  let remaining = started.ticks;
  await withProgress(
    () => `${remaining} of ${started.ticks} ticks left`,
    async () => {
      while (true) {
        const { backfill: underWay } = await session.client.getSubscription(name);
        if (underWay === null) return;
        remaining = underWay.remaining;
        await delay(500);
      }
    },
  );
  if (!session.wantsJson) say("Every tick has been reached. `belfry runs` shows how they went.");
}
