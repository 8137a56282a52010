import type { SubscriptionPage } from "../../contract/api.ts";
import { ok, refuse } from "../../contract/problems.ts";
import { disclosureFor } from "../auth.ts";
import type { Handlers } from "../context.ts";
import { cursorAfter, pageOfEntries } from "../paging.ts";

/** Objects are read this many at a time, and a page of large payloads ends early, to stay inside a Worker's memory. */
const BATCH = 50;
const PAGE_BYTES = 4 * 1024 * 1024;

const UNREACHABLE = refuse("unavailable", "Its object did not answer.");

/** The Directory says which subscriptions are on the page. Their own objects say how they are now. */
export const listSubscriptions: Handlers["listSubscriptions"] = async ({ peers, caller, query }) => {
  const { agent = caller.agent ?? undefined, state, health, q, secrets } = query;
  const disclosure = disclosureFor(caller, secrets);
  if (!disclosure.ok) return disclosure;
  const found = await pageOfEntries(peers, { agent, state, health, q }, query);
  if (!found.ok) return found;

  const { items, nextCursor } = found.value;
  const page: SubscriptionPage = { subscriptions: [], broken: [], nextCursor };
  let bytes = 0;
  for (let start = 0; start < items.length; start += BATCH) {
    const reads = items.slice(start, start + BATCH).map(async (entry) => {
      const read = await peers
        .subscription(entry)
        .get(disclosure.value)
        .catch(() => UNREACHABLE);
      return { entry, read };
    });
    for (const { entry, read } of await Promise.all(reads)) {
      if (read.ok) {
        const subscription = read.value;
        const matches =
          (state ?? subscription.state) === subscription.state &&
          (health ?? subscription.health) === subscription.health;
        if (matches) page.subscriptions.push(subscription);
        bytes += JSON.stringify(subscription.payload).length;
      } else if (read.problem.code !== "not_found") {
        page.broken.push({ agent: entry.agent, id: entry.id, error: read.problem.detail });
      }
    }
    const last = items[start + BATCH - 1];
    if (bytes > PAGE_BYTES && last && last !== items.at(-1)) return ok({ ...page, nextCursor: cursorAfter(last.key) });
  }
  return ok(page);
};
