import type { Command } from "commander";
import { type Client, createClient } from "../client/client.ts";
import { BelfryError, hasCode } from "../client/errors.ts";
import { onlySubscription } from "../client/run-job.ts";
import { isActive, RUN_STATUSES, type Run } from "../contract/run.ts";
import type { Subscription, SubscriptionName } from "../contract/subscription.ts";
import { UsageError } from "./exit.ts";
import { DEFAULT_DATA_DIR, readSettings } from "./local/data-folder.ts";
import { sayJson } from "./terminal/output.ts";

/** `agent/id`, or an agent alone. */
export interface Address {
  agent: string;
  id?: string;
}

/** What a command takes from the global options: whom to talk to, and how to answer. */
export class Session {
  readonly #options: { url?: string; token?: string; json?: boolean };
  #client: Client | undefined;

  constructor(program: Command) {
    // Commander fills this same object in when it parses.
    this.#options = program.opts();
  }

  get wantsJson(): boolean {
    return this.#options.json ?? false;
  }

  get client(): Client {
    this.#client ??= this.#connect();
    return this.#client;
  }

  /** Prints a command's outcome, as JSON or for people. */
  answer<Value>(value: Value, forPeople: (value: Value) => void): void {
    if (this.wantsJson) sayJson(value);
    else forPeople(value);
  }

  /** An agent alone stands for its only subscription. */
  async subscriptionAt({ agent, id }: Address): Promise<SubscriptionName> {
    return id === undefined ? onlySubscription(this.client, agent) : { agent, id };
  }

  /** Reads a subscription. For a job that was rejected, and so never became one, the error gives the reason. */
  async read(name: SubscriptionName): Promise<Subscription> {
    try {
      return await this.client.getSubscription(name);
    } catch (error) {
      const agent = hasCode(error, "not_found") ? await this.client.getAgent(name.agent).catch(() => null) : null;
      const rejected = agent?.rejected.find(({ id }) => id === name.id);
      throw rejected ? new BelfryError("not_found", `${name.agent}/${name.id} is rejected. ${rejected.reason}`) : error;
    }
  }

  async activeRuns(name: SubscriptionName): Promise<Run[]> {
    const statuses = RUN_STATUSES.filter(isActive);
    const pages = await Promise.all(statuses.map((status) => this.client.listRuns(name, { status })));
    // A run that changes its status meanwhile can be on two pages.
    return [...new Map(pages.flatMap(({ runs }) => runs).map((run) => [run.id, run])).values()];
  }

  #connect(): Client {
    const givenUrl = this.#options.url ?? (process.env.BELFRY_URL || undefined);
    const givenToken = this.#options.token ?? (process.env.BELFRY_TOKEN || undefined);
    const local = givenUrl && givenToken ? null : readSettings(DEFAULT_DATA_DIR);
    const url = givenUrl ?? local?.url;
    if (url === undefined) {
      throw new UsageError(
        "No deployment to talk to. Set BELFRY_URL and BELFRY_TOKEN, or run `belfry dev` in this folder.",
      );
    }
    // The local token goes to the local scheduler alone.
    const token = givenToken ?? (url === local?.url ? local.token : undefined);
    if (token === undefined)
      throw new UsageError("A token is missing. Set BELFRY_TOKEN to the admin token or an API key.");
    return createClient({ url, token });
  }
}
