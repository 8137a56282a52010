import type { Declared } from "../../contract/api.ts";
import { defaultId, scheduleClearedBy } from "../../contract/definition.ts";
import { isRecord, shorten } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { parse } from "../../contract/parse.ts";
import { ok, type Result, refuse, refuseField } from "../../contract/problems.ts";
import { entryFields } from "../../contract/schemas/requests.ts";
import { subscriptionId } from "../../contract/schemas/values.ts";
import { homeDirectoryOf } from "../../objects/peers.ts";
import type { Handlers } from "../context.ts";
import { checkOnlySettings } from "../only-settings.ts";
import { pageOfEntries } from "../paging.ts";
import { idOf } from "./subscriptions.ts";

type Fields = Record<string, unknown>;

interface Entry {
  id: string;
  /** Otherwise `id` follows from the expression, or is only a label. */
  hasOwnId: boolean;
  schedule: string | null;
  fields: Result<Fields>;
}

interface Outcome extends Entry {
  change: Result<unknown>;
}

/** With the entries themselves and the Directory, this stays inside a request's 1,000 subrequests. */
const MOST_REMOVALS = 2 * LIMITS.declarationSize;
const REASON_LENGTH = 1000;
const HELD_BACK = " Nothing is removed until this is mended.";

export const declare: Handlers["declare"] = async ({
  peers,
  settings,
  params: { agent },
  body,
  query,
  caller,
  origin,
}) => {
  const { dryRun = false } = query;
  const entries = entriesOf(body.subscriptions, body.defaults ?? {}, settings.channel);
  const declared: Declared = { created: [], updated: [], unchanged: [], removed: [], rejected: [] };

  const defined = entries.map(async (entry) => {
    const { id, fields } = entry;
    const request = { agent, id, isPatch: false, caller, source: "declared", origin, dryRun } as const;
    const change = fields.ok ? await peers.subscription(request).declare({ ...request, fields: fields.value }) : fields;
    return { ...entry, change };
  });
  const outcomes = await Promise.all(defined);

  const earlier = await pageOfEntries(peers, { agent, source: "declared" }, { limit: MOST_REMOVALS });
  if (!earlier.ok) return earlier;
  const stored = new Set(earlier.value.items.map(({ id }) => id));
  const named = new Set(entries.map(({ id }) => id));
  const leftOut = [...stored].filter((id) => !named.has(id));
  const doubtful = leftOut.length > 0 ? doubtfulOf(outcomes, stored) : [];

  for (const outcome of outcomes) {
    const { id, schedule, change } = outcome;
    if (change.ok) declared[change.value].push(id);
    else {
      const reason = shorten(change.problem.detail, REASON_LENGTH) + (doubtful.includes(outcome) ? HELD_BACK : "");
      declared.rejected.push({ agent, id, schedule, reason });
    }
  }

  const removals = (doubtful.length > 0 ? [] : leftOut).map(async (id) =>
    dryRun || (await peers.subscription({ agent, id }).remove({ agent, id }, caller, true)).ok ? [id] : [],
  );
  declared.removed = (await Promise.all(removals)).flat();

  if (!dryRun) await homeDirectoryOf(peers, agent).setRejected(agent, declared.rejected);
  return ok(declared);
};

/**
 * The rejected entries that may stand for a subscription which seems to be left out: a slip has changed their id, or
 * the whole set is the wrong one. A removal erases the history, so it waits.
 */
function doubtfulOf(outcomes: Outcome[], stored: Set<string>): Outcome[] {
  const unknown = outcomes.filter(({ id, change }) => !change.ok && !stored.has(id));
  return unknown.length === outcomes.length ? unknown : unknown.filter(({ hasOwnId }) => !hasOwnId);
}

/** This channel's entries, each with its settings or the reason why it has none. */
function entriesOf(given: unknown[], defaults: Fields, channel: string): Entry[] {
  const entries = given.flatMap((entry, index) => {
    const merged = isRecord(entry) ? { ...defaults, ...scheduleClearedBy(entry), ...entry } : entry;
    const named = isRecord(merged) && isText(merged.channel) ? merged.channel : channel;
    if (named === channel) return [entryOf(merged, index)];
    const isSlip = ["", channel.toLowerCase()].includes(named.trim().toLowerCase());
    const fields = refuseField("channel", `This channel is "${channel}". Got ${JSON.stringify(named)}.`);
    return isSlip ? [{ ...entryOf(merged, index), fields }] : [];
  });
  return [...Map.groupBy(entries, ({ id }) => id).values()].flatMap((sharing) => {
    if (sharing.length === 1) return sharing;
    const fields = refuse("invalid_request", `${sharing.length} entries have this id. Give each its own.`);
    return sharing.slice(0, 1).map((first) => ({ ...first, fields }));
  });
}

function entryOf(entry: unknown, index: number): Entry {
  const { id: givenId, cron, everySeconds, at } = isRecord(entry) ? entry : ({} as Fields);
  const written = [cron, at, typeof everySeconds === "number" && `every ${everySeconds} s`].find(isText);
  const schedule = written === undefined ? null : shorten(written, LIMITS.labelLength);
  // Even an entry that is refused names its subscription where it can, or that would be removed as no longer declared.
  const label = isText(givenId) ? givenId.normalize("NFC") : isText(cron) ? defaultId(cron) : `(entry ${index + 1})`;
  const facts = { hasOwnId: parse(subscriptionId, givenId).ok, schedule };
  const refused = (fields: Result<never>): Entry => ({ id: shorten(label, 2 * LIMITS.idLength), ...facts, fields });

  const parsed = parse(entryFields, entry);
  if (!parsed.ok) return refused(parsed);
  const { channel: _, loadError, ...fields } = parsed.value;
  if (loadError) return refused(refuse("invalid_request", loadError));
  const checked = checkOnlySettings(fields);
  const id = checked.ok ? idOf(fields) : checked;
  return id.ok ? { id: id.value, ...facts, fields: ok(fields) } : refused(id);
}

function isText(value: unknown): value is string {
  return typeof value === "string";
}
