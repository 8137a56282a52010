import * as z from "zod";
import { checkDefinition } from "../../contract/check-definition.ts";
import type { Definition } from "../../contract/definition.ts";
import { isRecord } from "../../contract/json.ts";
import { parse } from "../../contract/parse.ts";
import { ok, type Result, refuseField } from "../../contract/problems.ts";
import { definitionInput } from "../../contract/schemas/definition.ts";
import { REPLIES } from "../../contract/schemas/replies.ts";
import { agentName, subscriptionId } from "../../contract/schemas/values.ts";
import { SUBSCRIPTION_STATES, type Subscription } from "../../contract/subscription.ts";
import { UsageError } from "../exit.ts";
import { nameOf } from "../terminal/subscription-view.ts";

/** What an entry holds besides its settings. */
const standing = z.object({
  agent: agentName,
  id: subscriptionId,
  source: z.enum(["api", "declared"]).optional(),
  state: z.enum(SUBSCRIPTION_STATES).optional(),
  override: z.enum(["paused", "resumed"]).nullish(),
  pause: z.object({ reason: z.string().nullish() }).nullish(),
  redacted: z.literal(false, "A read key saw only the origins of these URLs. Export with a write key.").optional(),
});

export interface Entry extends z.output<typeof standing> {
  definition: Definition;
}

const SETTINGS = Object.keys(definitionInput.shape) as (keyof Definition)[];
/** With these passed over, what `list --json` and `show --json` print can be applied too. */
const READ_ONLY = new Set(Object.keys((REPLIES.getSubscription as unknown as z.ZodObject).shape)).difference(
  new Set(SETTINGS),
);

export function definitionOf(subscription: Subscription): Definition {
  return Object.fromEntries(SETTINGS.map((field) => [field, subscription[field]])) as unknown as Definition;
}

/** Holds nothing that changes from run to run, so that two exports differ only where someone changed something. */
export function fileOf(subscriptions: Subscription[]): object {
  const entries = subscriptions.map((subscription) => {
    const { agent, id, source, state, override, pause } = subscription;
    return {
      agent,
      id,
      source,
      ...(state === "finished" && { state }),
      ...(override && { override }),
      ...(pause?.reason && { pause: { reason: pause.reason } }),
      ...definitionOf(subscription),
    };
  });
  return { subscriptions: entries.toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1)) };
}

/** Checks the whole file, and names every entry at fault, before anything is changed. */
export function entriesOf(file: unknown, now: number): Entry[] {
  const given = isRecord(file) ? (file.subscriptions ?? ("agent" in file && [file])) : file;
  if (!Array.isArray(given))
    throw new UsageError('The file must hold { "subscriptions": [ … ] }, as `belfry export` writes it.');

  const entries = new Map<string, Entry>();
  const faults: string[] = [];
  for (const [index, value] of given.entries()) {
    const entry = entryOf(value, now, entries);
    if (entry.ok) entries.set(nameOf(entry.value), entry.value);
    else faults.push(`Entry ${index + 1}${value?.id ? ` (${nameOf(value)})` : ""}: ${entry.problem.detail}`);
  }
  if (faults.length > 0) throw new UsageError(["Nothing was changed.", ...faults].join("\n"));
  return [...entries.values()];
}

function entryOf(value: unknown, now: number, earlier: Map<string, Entry>): Result<Entry> {
  const named = parse(standing, value);
  if (!named.ok) return named;
  if (earlier.has(nameOf(named.value))) return refuseField("id", "An earlier entry has the same agent and id.");
  const settings = Object.entries(value as object).filter(([field]) => !READ_ONLY.has(field));
  const definition = checkDefinition(Object.fromEntries(settings), now);
  return definition.ok ? ok({ ...named.value, definition: definition.value }) : definition;
}
