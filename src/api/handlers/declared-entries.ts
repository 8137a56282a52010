import { defaultId, scheduleClearedBy } from "../../contract/definition.ts";
import { isRecord, shorten } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { parse } from "../../contract/parse.ts";
import { ok, type Result, refuse, refuseField } from "../../contract/problems.ts";
import { entryFields } from "../../contract/schemas/requests.ts";
import { subscriptionId } from "../../contract/schemas/values.ts";
import { checkOnlySettings } from "../only-settings.ts";
import { idOf } from "./subscriptions.ts";

type Fields = Record<string, unknown>;

export interface Entry {
  id: string;
  /** Otherwise `id` follows from the expression, or is only a label. */
  hasOwnId: boolean;
  schedule: string | null;
  fields: Result<Fields>;
}

/** This channel's entries, each with its settings or the reason why it has none. */
export function entriesOf(given: unknown[], defaults: Fields, channel: string): Entry[] {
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
