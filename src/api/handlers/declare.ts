import type { Declared, Rejected } from "../../contract/api.ts";
import { defaultId, scheduleClearedBy } from "../../contract/definition.ts";
import { isRecord, shorten } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { parse } from "../../contract/parse.ts";
import { ok, type Result, refuse } from "../../contract/problems.ts";
import { entryFields } from "../../contract/schemas/requests.ts";
import { homeDirectoryOf } from "../../objects/peers.ts";
import type { Handlers } from "../context.ts";
import { checkOnlySettings } from "../only-settings.ts";
import { pageOfEntries } from "../paging.ts";
import { idOf } from "./subscriptions.ts";

type Fields = Record<string, unknown>;

interface Entry {
  id: string;
  schedule: string | null;
  fields: Result<Fields>;
}

/** With the entries themselves and the Directory, this stays inside a request's 1,000 subrequests. */
const MOST_REMOVALS = 2 * LIMITS.declarationSize;
const REASON_LENGTH = 1000;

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

  const defined = entries.map(async ({ id, schedule, fields }) => {
    const request = { agent, id, isPatch: false, caller, source: "declared", origin, dryRun } as const;
    const change = fields.ok ? await peers.subscription(request).declare({ ...request, fields: fields.value }) : fields;
    return { id, schedule, change };
  });
  for (const { id, schedule, change } of await Promise.all(defined)) {
    if (change.ok) declared[change.value].push(id);
    else
      declared.rejected.push({
        agent,
        id,
        schedule,
        reason: shorten(change.problem.detail, REASON_LENGTH),
      } satisfies Rejected);
  }

  const earlier = await pageOfEntries(peers, { agent, source: "declared" }, { limit: MOST_REMOVALS });
  if (!earlier.ok) return earlier;
  const named = new Set(entries.map(({ id }) => id));
  const removals = earlier.value.items
    .filter(({ id }) => !named.has(id))
    .map(async ({ id }) =>
      dryRun || (await peers.subscription({ agent, id }).remove({ agent, id }, caller, true)).ok ? [id] : [],
    );
  declared.removed = (await Promise.all(removals)).flat();

  if (!dryRun) await homeDirectoryOf(peers, agent).setRejected(agent, declared.rejected);
  return ok(declared);
};

/** This channel's entries, each with its settings or the reason why it has none. */
function entriesOf(given: unknown[], defaults: Fields, channel: string): Entry[] {
  const entries = given.flatMap((entry, index) => {
    const merged = isRecord(entry) ? { ...defaults, ...scheduleClearedBy(entry), ...entry } : entry;
    const isForeign = isRecord(merged) && typeof merged.channel === "string" && merged.channel !== channel;
    return isForeign ? [] : [entryOf(merged, index)];
  });
  return [...Map.groupBy(entries, ({ id }) => id)].flatMap(([id, sharing]) => {
    if (sharing.length === 1) return sharing;
    const fields = refuse("invalid_request", `${sharing.length} entries have this id. Give each its own.`);
    return [{ id, schedule: sharing[0]?.schedule ?? null, fields }];
  });
}

function entryOf(entry: unknown, index: number): Entry {
  const { id: givenId, cron, everySeconds, at } = isRecord(entry) ? entry : ({} as Fields);
  const written = [cron, at, typeof everySeconds === "number" && `every ${everySeconds} s`].find(isText);
  const schedule = written === undefined ? null : shorten(written, LIMITS.labelLength);
  // Even an entry that is refused names its subscription where it can, or that would be removed as no longer declared.
  const label = isText(givenId) ? givenId.normalize("NFC") : isText(cron) ? defaultId(cron) : `(entry ${index + 1})`;
  const refused = (fields: Result<never>): Entry => ({ id: shorten(label, 2 * LIMITS.idLength), schedule, fields });

  const parsed = parse(entryFields, entry);
  if (!parsed.ok) return refused(parsed);
  const { channel: _, loadError, ...fields } = parsed.value;
  if (loadError) return refused(refuse("invalid_request", loadError));
  const checked = checkOnlySettings(fields);
  const id = checked.ok ? idOf(fields) : checked;
  return id.ok ? { id: id.value, schedule, fields: ok(fields) } : refused(id);
}

function isText(value: unknown): value is string {
  return typeof value === "string";
}
