import type { Declared } from "../../contract/api.ts";
import { defaultId } from "../../contract/definition.ts";
import { shorten } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { ok, type Result, refuse } from "../../contract/problems.ts";
import { homeDirectoryOf } from "../../objects/peers.ts";
import type { Handlers } from "../context.ts";
import { pageOfEntries } from "../paging.ts";
import { type Entry, entriesOf } from "./declared-entries.ts";

interface Outcome extends Entry {
  change: Result<"created" | "updated" | "unchanged">;
}

/** With two calls for each entry, and the Directory's, this stays inside a request's 1,000 subrequests. */
const MOST_REMOVALS = 1.5 * LIMITS.declarationSize;
const REASON_LENGTH = 1000;
const HELD_BACK = " Nothing is added or removed until this is mended.";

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

  const define = async (entry: Entry, dryRun: boolean): Promise<Outcome> => {
    const { id, fields } = entry;
    const request = { agent, id, isPatch: false, caller, source: "declared", origin, dryRun } as const;
    const change = fields.ok ? await peers.subscription(request).declare({ ...request, fields: fields.value }) : fields;
    return { ...entry, change };
  };

  const earlier = await pageOfEntries(peers, { agent, source: "declared" }, { limit: MOST_REMOVALS });
  if (!earlier.ok) return earlier;
  const stored = new Set(earlier.value.items.map(({ id }) => id));
  const named = new Set(entries.map(({ id }) => id));
  const leftOut = [...stored].filter((id) => !named.has(id));
  const isNew = ({ id }: Entry): boolean => !stored.has(id);

  // A removal erases the history, so it waits until a slip is mended. So does a new entry, or a renamed one runs twice.
  const suspects = entries.filter((entry) => isNew(entry) && mayBeAmong(leftOut, entry));
  const slip = (await Promise.all(suspects.map((entry) => define(entry, true)))).find(isRejected);
  const outcomes = await Promise.all(
    entries.map(async (entry) =>
      slip && isNew(entry) ? putOff(await define(entry, true), slip) : define(entry, dryRun),
    ),
  );
  const isWrongSet = outcomes.length > 0 && outcomes.every((outcome) => isNew(outcome) && isRejected(outcome));
  const isHeldBack = leftOut.length > 0 && (slip !== undefined || isWrongSet);

  for (const { id, schedule, change } of outcomes) {
    if (change.ok) declared[change.value].push(id);
    else {
      const holdsBack = isHeldBack && (slip === undefined || slip.id === id);
      const reason = shorten(change.problem.detail, REASON_LENGTH) + (holdsBack ? HELD_BACK : "");
      declared.rejected.push({ agent, id, schedule, reason });
    }
  }

  const removals = (isHeldBack ? [] : leftOut).map(async (id) =>
    dryRun || (await peers.subscription({ agent, id }).remove({ agent, id }, caller, true)).ok ? [id] : [],
  );
  declared.removed = (await Promise.all(removals)).flat();

  if (!dryRun) await homeDirectoryOf(peers, agent).setRejected(agent, declared.rejected);
  return ok(declared);
};

/** Whether a slip may have changed this entry's id, so that its subscription only seems to be left out. */
function mayBeAmong(leftOut: string[], { hasOwnId, fields }: Entry): boolean {
  return !hasOwnId && leftOut.some((id) => !fields.ok || id.startsWith(defaultId("")));
}

function isRejected({ change }: Outcome): boolean {
  return !change.ok;
}

function putOff(outcome: Outcome, slip: Entry): Outcome {
  const detail = `Not added until ${JSON.stringify(slip.id)} is mended, since it could run beside one that it replaces.`;
  return isRejected(outcome) ? outcome : { ...outcome, change: refuse("invalid_request", detail) };
}
