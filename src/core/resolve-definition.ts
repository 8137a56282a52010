import type { Caller } from "../contract/api.ts";
import { checkDefinition } from "../contract/check-definition.ts";
import {
  type Definition,
  defaultTimeoutSeconds,
  REDACTED,
  scheduleClearedBy,
  type Target,
} from "../contract/definition.ts";
import { isRecord } from "../contract/json.ts";
import { type FieldError, ok, type Result, refuseField, refuseFields } from "../contract/problems.ts";
import type { SubscriptionName, SubscriptionStatus } from "../contract/subscription.ts";
import { originOf, sameOrigin, type UrlRules, urlObjection } from "../contract/urls.ts";
import { zonePrefixOf } from "../schedule/timing.ts";
import { checkBounds } from "./key-bounds.ts";
import { SECOND } from "./time.ts";

type Fields = Record<string, unknown>;

/** What a read adds to a definition. It is ignored when it is sent back. */
const READ_ONLY: Record<keyof SubscriptionStatus, true> = {
  agent: true,
  id: true,
  source: true,
  summary: true,
  state: true,
  pause: true,
  override: true,
  health: true,
  nextRunAt: true,
  activeRuns: true,
  lastRun: true,
  lastFailure: true,
  lastResume: true,
  recent: true,
  counters: true,
  spend: true,
  backfill: true,
  createdAt: true,
  redacted: true,
};

export interface Proposal extends SubscriptionName {
  fields: Fields;
  /** Whether the fields change the stored definition, or are a whole one. */
  isPatch: boolean;
  caller: Caller;
}

/** The definition that a request asks for, given the stored one; or why it cannot be had. */
export function resolveDefinition(
  proposal: Proposal,
  stored: Definition | null,
  urlRules: UrlRules,
  now: number,
): Result<Definition> {
  const { fields, caller } = proposal;
  const given = Object.fromEntries(Object.entries(fields).filter(([field]) => !Object.hasOwn(READ_ONLY, field)));
  const whole = proposal.isPatch && stored ? patched(stored, given) : given;
  const checked = checkDefinition({ ...whole, target: whole.target ?? caller.target ?? undefined }, now);
  if (!checked.ok) return checked;

  const withUrls = fields.redacted === true ? restoreUrls(checked.value, stored) : ok(checked.value);
  if (!withUrls.ok) return withUrls;
  const target = restoreHeaders(withUrls.value.target, stored?.target ?? caller.target);
  if (!target.ok) return target;
  const definition = { ...withUrls.value, target: target.value };

  const errors = [...urlErrors(definition, urlRules), ...staleInstant(definition, stored, now)];
  return errors.length > 0 ? refuseFields(errors) : checkBounds(definition, stored, caller, now);
}

/** A merge patch, except that `payload` is replaced whole and one kind of schedule takes another's place. */
function patched(stored: Definition, patch: Fields): Fields {
  const base: Fields = { ...stored, ...scheduleClearedBy(patch) };
  if (typeof patch.cron === "string" && zonePrefixOf(patch.cron)) base.timezone = null;

  const merged = { ...base, ...patch };
  const catchUp = typeof patch.catchUp === "string" ? { policy: patch.catchUp } : patch.catchUp;
  for (const [field, change] of Object.entries({
    catchUp,
    retry: patch.retry,
    budget: patch.budget,
    pacing: patch.pacing,
  })) {
    if (isRecord(change)) merged[field] = mergedOver(base[field], change);
  }
  if (isRecord(patch.target)) merged.target = patchedTarget(stored.target, patch.target);

  // A timeout that is only the old type's default gives way to the new type's. For a webhook, null is no timeout.
  const type = isRecord(merged.target) ? merged.target.type : undefined;
  const hasDefault = stored.timeoutSeconds === defaultTimeoutSeconds(stored.target.type);
  if (patch.timeoutSeconds === undefined ? hasDefault : patch.timeoutSeconds === null && type === "webhook") {
    delete merged.timeoutSeconds;
  }
  return merged;
}

function patchedTarget({ headers, assistantId, ...stored }: Target, patch: Fields): Fields {
  const merged = mergedOver({ ...stored, ...((patch.type ?? stored.type) === "langgraph" && { assistantId }) }, patch);
  const carried = typeof merged.url === "string" && sameOrigin(merged.url.trim(), stored.url) ? headers : {};
  if (patch.headers === undefined) return { ...merged, headers: carried };
  if (!isRecord(patch.headers)) return merged;
  const named = new Set(Object.keys(patch.headers).map((name) => name.toLowerCase()));
  const untouched = Object.entries(carried).filter(([name]) => !named.has(name.toLowerCase()));
  return { ...merged, headers: mergedOver(Object.fromEntries(untouched), patch.headers) };
}

function mergedOver(base: unknown, patch: Fields): Fields {
  const entries = Object.entries({ ...(isRecord(base) && base), ...patch });
  return Object.fromEntries(entries.filter(([, value]) => value !== null));
}

const ADDRESSES = ["target", "notify", "gate"] as const;

/** A read key saw only origins. Sent back, they stand for the URLs that are stored. */
function restoreUrls(definition: Definition, stored: Definition | null): Result<Definition> {
  const restored = { ...definition };
  for (const field of ADDRESSES) {
    const address = definition[field];
    if (!address || address.url !== originOf(address.url)) continue;
    const url = stored?.[field]?.url;
    if (!url || !sameOrigin(url, address.url)) {
      return refuseField(
        `${field}.url`,
        'This is only the origin that a read key sees. Give the whole URL, and drop "redacted".',
      );
    }
    Object.assign(restored, { [field]: { ...address, url } });
  }
  return ok(restored);
}

export function restoreHeaders(target: Target, stored: Target | null): Result<Target> {
  const known = stored && sameOrigin(stored.url, target.url) ? Object.entries(stored.headers) : [];
  const headers: [string, string][] = [];
  for (const [name, given] of Object.entries(target.headers)) {
    const value = given === REDACTED ? known.find(([other]) => other.toLowerCase() === name.toLowerCase())?.[1] : given;
    if (value === undefined) {
      const message = `"${REDACTED}" keeps a stored value, and there is none for this origin. Give the value itself.`;
      return refuseField(`target.headers.${name}`, message);
    }
    headers.push([name, value]);
  }
  return ok({ ...target, headers: Object.fromEntries(headers) });
}

function urlErrors(definition: Definition, rules: UrlRules): FieldError[] {
  return ADDRESSES.flatMap((field) => {
    const address = definition[field];
    const message = address && urlObjection(address.url, rules);
    return message ? [{ field: `${field}.url`, message }] : [];
  });
}

function staleInstant({ at, catchUp }: Definition, stored: Definition | null, now: number): FieldError[] {
  if (at === null || at === stored?.at || now - Date.parse(at) < catchUp.graceSeconds * SECOND) return [];
  const message = `${at} is more than ${catchUp.graceSeconds} s in the past. Give a later time, or trigger a run.`;
  return [{ field: "at", message }];
}
