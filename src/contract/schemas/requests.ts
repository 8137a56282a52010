import * as z from "zod";
import { LIMITS } from "../limits.ts";
import type { RouteName, Signatures } from "../routes.ts";
import { RUN_STATUSES } from "../run.ts";
import { HEALTHS, SUBSCRIPTION_STATES } from "../subscription.ts";
import { definitionInput, target, timingFields } from "./definition.ts";
import { report } from "./report.ts";
import { agentName, instant, keyName, label, listOf, payload, seconds, subscriptionId } from "./values.ts";

export const pathParams = z.object({
  agent: agentName.optional(),
  id: subscriptionId.optional(),
  run: label.optional(),
  key: label.optional(),
});

const flag = z.stringbool().optional();
const page = {
  limit: z.coerce.number().int().min(1).max(LIMITS.pageSize).optional().describe("Default 50."),
  cursor: z.string().max(4000).optional().describe("The `nextCursor` of the page before."),
};
const secrets = flag.describe("Include header values. Needs the admin token.");
const pageQuery = z.strictObject(page);

export const QUERIES = {
  listSubscriptions: z.strictObject({
    ...page,
    agent: agentName.optional(),
    state: z
      .enum(SUBSCRIPTION_STATES, {
        error: ({ input }) =>
          HEALTHS.some((health) => health === input) ? `Use ?health=${input} for this.` : undefined,
      })
      .optional(),
    health: z.enum(HEALTHS).optional(),
    q: label.optional().describe("Text to find in the agent, id, name, description, objective or expression."),
    secrets,
  }),
  putSubscription: z.strictObject({ ifAbsent: flag.describe("Answer 409 if the id holds another definition.") }),
  getSubscription: z.strictObject({ secrets }),
  listRuns: z.strictObject({ ...page, status: z.enum(RUN_STATUSES).optional() }),
  getRun: z.strictObject({
    wait: z.coerce.number().min(0).max(LIMITS.waitSeconds).optional().describe("Seconds to wait for a change."),
    seen: z.enum(RUN_STATUSES).optional().describe("Do not wait if the status already differs from this one."),
  }),
  declare: z.strictObject({ dryRun: flag.describe("Say what would change, and change nothing.") }),
  listAgents: pageQuery,
  deleteAgent: pageQuery,
  pauseAgent: pageQuery,
  resumeAgent: pageQuery,
  listKeys: pageQuery,
} satisfies { [Name in RouteName]?: z.ZodType<Signatures[Name]["query"]> };

const reason = z.strictObject({ reason: z.string().max(LIMITS.descriptionLength).nullish() });
const force = z.boolean().optional().describe("Reach further back than the history, where repeats go unnoticed.");
/** A definition is checked where it meets the stored one, inside its own object. */
const settings = z.record(z.string(), z.unknown());

export const BODIES = {
  preview: z.strictObject({
    ...timingFields,
    after: instant.optional().describe("Default: now."),
    count: z.int().min(1).max(LIMITS.previewCount).optional().describe("Default 5."),
  }),
  createSubscription: z.looseObject({ id: subscriptionId.nullish() }),
  putSubscription: settings,
  patchSubscription: settings,
  pause: reason,
  resume: reason,
  reset: reason,
  trigger: z.strictObject({
    scheduledAt: instant.optional().describe("The tick to fire. A second firing returns the first one's run."),
    payload: payload.optional().describe("Replaces the subscription's payload for this run."),
    force,
  }),
  backfill: z.strictObject({ from: instant, to: instant, force }),
  report,
  declare: z.strictObject({
    defaults: settings.optional(),
    subscriptions: listOf(z.unknown(), LIMITS.declarationSize),
  }),
  pauseAgent: reason,
  resumeAgent: reason,
  createKey: z.strictObject({
    name: keyName,
    access: z.enum(["read", "write"]),
    agent: agentName.nullish().describe("The only agent that the key can see."),
    target: target.nullish().describe("The only target that the key may send runs to."),
    minIntervalSeconds: seconds(1).nullish().describe("The shortest interval at which it may schedule or trigger."),
  }),
} satisfies { [Name in RouteName]?: z.ZodType };

/** What a declaration's entry has besides its settings. */
export const entryFields = z.looseObject({
  id: subscriptionId.nullish().describe("Default `cron:<expression>`."),
  channel: label.nullish().describe("Deployments with another `CHANNEL` ignore the entry."),
  loadError: z.string().nullish().describe("Why the declaring code could not load the entry."),
});

/** The full shapes of the bodies that BODIES checks only in outline. */
export const SETTINGS_BODIES = {
  createSubscription: definitionInput.extend({ id: entryFields.shape.id }),
  putSubscription: definitionInput,
  patchSubscription: definitionInput.partial(),
  declare: z.strictObject({
    defaults: definitionInput.partial().optional(),
    subscriptions: z.array(definitionInput.partial().extend(entryFields.shape)).max(LIMITS.declarationSize),
  }),
} satisfies { [Name in RouteName]?: z.ZodType };
