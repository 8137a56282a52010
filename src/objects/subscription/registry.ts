import { sameJson } from "../../contract/json.ts";
import { ok, type Result, refuse } from "../../contract/problems.ts";
import type { Source, SubscriptionName } from "../../contract/subscription.ts";
import { farewellErrands, register } from "../../core/define.ts";
import { listingOf } from "../../core/listing.ts";
import type { Snapshot } from "../../core/model.ts";
import { type Proposal, resolveDefinition } from "../../core/resolve-definition.ts";
import type { Circumstances } from "../../core/step.ts";
import { Database, FormatError } from "../database.ts";
import { directoryOf } from "../peers.ts";
import type { Platform } from "../platform.ts";
import { Driver } from "./driver.ts";
import { History } from "./history.ts";
import { runFarewell } from "./jobs.ts";
import { SUBSCRIPTION_MIGRATIONS } from "./schema.ts";
import { SnapshotStore } from "./store.ts";

export interface DefineRequest extends Proposal {
  source: Source;
  origin: string;
  /** Another definition under this id is someone else's. */
  mustNotReplace?: boolean;
  dryRun?: boolean;
}

export type Change = "created" | "updated" | "unchanged";

const NOT_FOUND = refuse(
  "not_found",
  "This agent has no such subscription. Letter case counts; GET /v1/subscriptions lists them.",
);

/** A subscription's birth and death, kept in step with the Directory: whatever can fire is listed. */
export class Registry {
  readonly history: History;
  readonly #platform: Platform;
  readonly #database: Database;
  #driver: Driver | null = null;
  #lastBornAt = 0;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#database = new Database(platform, SUBSCRIPTION_MIGRATIONS);
    this.history = new History(this.#database);
  }

  /** The running subscription, read from storage if need be. */
  open(): Result<Driver> {
    try {
      if (!this.#driver) {
        const store = new SnapshotStore(this.#database);
        const snapshot = store.load(this.#platform.now());
        if (!snapshot) return NOT_FOUND;
        this.#driver = new Driver(this.#platform, store, this.history, snapshot);
      }
      return ok(this.#driver);
    } catch (error) {
      // Any other error may pass, and must not be taken for a reason to replace what is stored.
      if (error instanceof FormatError) return refuse("broken", error.message);
      throw error;
    }
  }

  /** Calls that wait on the Directory go one at a time, so that a delete cannot unlist a newer registration. */
  inTurn<Value>(work: () => Promise<Value> | Value): Promise<Value> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  async define(request: DefineRequest): Promise<Result<Change>> {
    const { now, settings } = this.#platform;
    const opened = this.open();
    if (!opened.ok && request.isPatch) return opened;
    const stored = opened.ok ? opened.value.snapshot : null;
    const resolved = resolveDefinition(request, stored?.definition ?? null, settings.urlRules, now());
    if (!resolved.ok) return resolved;
    const definition = resolved.value;

    if (!opened.ok) {
      if (!request.dryRun) await this.#create({ ...request, definition });
      return ok("created");
    }
    const { state } = opened.value.snapshot;
    const isSame = sameJson(stored?.definition, definition);
    if (request.mustNotReplace && !isSame) {
      return refuse(
        "id_taken",
        `${JSON.stringify(request.id)} holds another definition. Edit that one, or give another "id".`,
      );
    }
    // An edit through the API leaves a declared subscription declared: its code will overwrite it, or remove it.
    const source = request.source === "declared" ? "declared" : state.source;
    const origin = request.isPatch ? state.origin : request.origin;
    if (!request.dryRun) opened.value.apply({ type: "define", definition, source, origin });
    return ok(isSame && source === state.source ? "unchanged" : "updated");
  }

  /** Listed first and stored second. A crash between the two leaves a stray listing, which the watchdog clears. */
  async #create({
    agent,
    id,
    definition,
    source,
    origin,
  }: DefineRequest & Pick<Snapshot, "definition">): Promise<void> {
    const { now, peers } = this.#platform;
    const bornAt = Math.max(now(), this.#lastBornAt + 1);
    this.#lastBornAt = bornAt;
    const snapshot = register({ agent, id, definition, source, origin, bornAt }, this.#circumstances());
    await directoryOf(peers, snapshot.state).put(listingOf(snapshot));

    const store = new SnapshotStore(this.#database);
    store.save(snapshot, null);
    this.#driver = new Driver(this.#platform, store, this.history, snapshot);
    this.#driver.apply({ type: "wake" });
  }

  /** Erased first and unlisted second. What the farewells fail to reach is found by the watchdog or a Lane's audit. */
  async remove(name: SubscriptionName): Promise<void> {
    const { peers, now } = this.#platform;
    const snapshot = this.#driver?.snapshot;
    this.#driver?.stop();
    this.#driver = null;
    this.#lastBornAt = Math.max(this.#lastBornAt, snapshot?.state.bornAt ?? now());
    await this.#database.destroy();

    if (snapshot) {
      for (const { errand, number } of farewellErrands(snapshot, this.#circumstances())) {
        runFarewell(this.#platform, errand, snapshot.state, number);
      }
    }
    await Promise.allSettled([directoryOf(peers, name).remove(name, this.#lastBornAt)]);
  }

  #circumstances(): Circumstances {
    const { now, settings } = this.#platform;
    return { now: now(), deployment: settings, past: this.history, isCalling: () => false };
  }
}
