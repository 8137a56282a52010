import { isDeepStrictEqual } from "node:util";
import { HISTORY_MS } from "../../../src/contract/limits.ts";
import { ADMIN } from "../job.ts";
import { iso } from "../oracle/due-ticks.ts";
import { HOUR, MINUTE, SECOND } from "../runtime/clock.ts";

/** Once the faults have stopped, everything has to drain by itself, and the API has to tell what the ledgers do. */
export async function checkAftermath({ world, jobs, beatSeconds }) {
  const { runtime } = world;
  await world.until(Math.max(world.now, runtime.downUntil));
  // Room for the watchdog, the longest backoff and the default timeout, one after another.
  const deadline = world.now + 3 * HOUR + 50 * beatSeconds * SECOND;
  let left = null;
  do {
    for (const job of jobs) endWhatMayLastForEver(job, runtime.oracle.ledgerOf(job.name));
    await world.advance(15 * MINUTE);
    [left] = leftovers(runtime);
  } while (left && world.now < deadline);
  if (left) runtime.fail(left[0], `Long after the last fault, ${left[1]}.`);

  for (const job of jobs) {
    const ledger = runtime.oracle.ledgerOf(job.name);
    if (ledger) await checkReads(world, job, ledger);
  }
  await world.advance(15 * MINUTE);
}

function endWhatMayLastForEver(job, ledger) {
  if (!ledger) return;
  const { definition, state, active } = ledger.stored;
  for (const { id, phase } of active) {
    const seconds = phase.status === "waiting" ? definition.waitingTimeoutSeconds : definition.timeoutSeconds;
    if (phase.is === "open" && seconds === null) job.stub.cancel(id, ADMIN).catch(() => {});
  }
  if (state.backfill && definition.budget) job.stub.steer({ type: "stop-backfill" }, ADMIN).catch(() => {});
}

/** Yields an object's name, and what it has not finished. */
function* leftovers({ oracle, objects }) {
  for (const { name, stored, upcomingTick } of oracle.living) {
    const { state, active } = stored;
    if (upcomingTick !== null) yield [name, `the tick of ${iso(upcomingTick)} has no row`];
    for (const { idempotencyKey, phase } of active) yield [name, `${idempotencyKey} is still ${phase.is}`];
    for (const { subject } of state.outbox) yield [name, `the errand "${subject}" is not done`];
    if (state.backfill) yield [name, "its backfill is not done"];
  }
  for (const { name, storage } of objects.directory.values()) {
    const listings = storage.rows("listings");
    for (const listing of listings) if (!oracle.ledgerOf(listing)) yield [name, `${listing.key} is still listed`];
    const [totals] = storage.rows("agents", "agent = ''");
    if ((totals?.subscriptions ?? 0) !== listings.length) yield [name, "its total is wrong"];
  }
  for (const { name, storage } of objects.notifier.values()) {
    const { messages = [], summary } = JSON.parse(storage.rows("queue")[0]?.json ?? "{}");
    for (const { id, text } of summary ? [...messages, summary] : messages) {
      if (!oracle.alerts.get(id).ledger.isDeleted) yield [name, `"${text}" is still unsent`];
    }
  }
}

async function checkReads(world, job, ledger) {
  const runs = await job.runs();
  const isTold = (run) => isDeepStrictEqual(run, ledger.entries.get(run.id)?.run);
  const isKept = ({ tick, run }) => Math.max(tick, Date.parse(run.finishedAt)) >= world.now - HISTORY_MS;
  const kept = [...ledger.entries.values()].filter(isKept);
  ledger.require(runs.length === kept.length && runs.every(isTold), () => "The history is not what happened.");

  const { state, health } = await job.read();
  const listing = world.runtime.oracle.listingOf(job.name);
  const isListed = listing.state === state && listing.health === health;
  ledger.require(isListed, () => `It is ${state} and ${health}, but listed as ${listing.state} and ${listing.health}.`);
  ledger.require(ledger.isSaidToFail === (health === "failing"), () => `It is ${health}, against its last alert.`);
}
