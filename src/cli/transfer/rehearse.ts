import type { Client } from "../../client/client.ts";
import { hasCode } from "../../client/errors.ts";
import type { DeclaredSubscription, Rejected } from "../../contract/api.ts";
import { jsonBytes } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { warn } from "../terminal/output.ts";
import type { Entry } from "./file.ts";

/** Which of an agent's entries the deployment would refuse. The dry run of a declaration makes the checks of a PUT. */
export async function rehearse(client: Client, agent: string, entries: Entry[]): Promise<Rejected[]> {
  const rejected: Rejected[] = [];
  try {
    for (const subscriptions of batchesOf(entries.map(({ id, definition }) => ({ id, ...definition })))) {
      rejected.push(...(await client.declare(agent, { subscriptions }, { dryRun: true })).rejected);
    }
  } catch (error) {
    if (!hasCode(error, "forbidden")) throw error;
    warn(`This key cannot ask which entries of ${agent} would be rejected. ${error.message}`);
  }
  return rejected;
}

/** Halves the list until each part fits in a request. */
function batchesOf(subscriptions: DeclaredSubscription[]): DeclaredSubscription[][] {
  const { length } = subscriptions;
  if (length === 0) return [];
  const fits = length <= LIMITS.declarationSize && jsonBytes({ subscriptions }) <= LIMITS.requestBytes;
  if (fits || length === 1) return [subscriptions];
  return [subscriptions.slice(0, length / 2), subscriptions.slice(length / 2)].flatMap(batchesOf);
}
