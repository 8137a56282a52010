import { BODIES, QUERIES, SETTINGS_BODIES } from "../contract/schemas/requests.ts";
import { NAME, tool } from "./tool.ts";
import { briefSubscription, fullSubscription, withoutEmpty } from "./views.ts";

export const SUBSCRIPTION_TOOLS = {
  create_subscription: tool({
    route: "putSubscription",
    description:
      "Schedule runs: recurring with `cron` (and `timezone`) or `everySeconds`, or once with `at`. " +
      "Put all that the run needs to know in `payload`. Most other settings can be left out.",
    input: { ...NAME, id: NAME.id.describe("A new id of your choice, such as `morning-digest`.") },
    settings: SETTINGS_BODIES.putSubscription.shape,
    async run({ agent, id, ...settings }, { belfry }) {
      const request = { params: { agent, id }, query: { ifAbsent: true }, body: settings };
      return briefSubscription(await belfry.call("putSubscription", request));
    },
  }),

  list_subscriptions: tool({
    route: "listSubscriptions",
    description: "List subscriptions with their schedule, state and next tick.",
    input: QUERIES.listSubscriptions.omit({ secrets: true }).shape,
    async run(query, { belfry }) {
      const { subscriptions, ...rest } = await belfry.listSubscriptions(query);
      return { subscriptions: subscriptions.map(briefSubscription), ...withoutEmpty(rest) };
    },
  }),

  get_subscription: tool({
    route: "getSubscription",
    description: "Get a subscription's settings, payload, counters and last run.",
    input: NAME,
    run: async (name, { belfry }) => fullSubscription(await belfry.getSubscription(name)),
  }),

  update_subscription: tool({
    route: "patchSubscription",
    description: "Change the settings given and keep the rest. null restores a default. `payload` is replaced whole.",
    input: NAME,
    settings: SETTINGS_BODIES.patchSubscription.shape,
    isDestructive: true,
    run: async ({ agent, id, ...patch }, { belfry }) =>
      briefSubscription(await belfry.patchSubscription({ agent, id }, patch)),
  }),

  pause_subscription: tool({
    route: "pause",
    description: "Stop a subscription's ticks until it is resumed. Ticks during the pause are not made up for.",
    input: { ...NAME, ...BODIES.pause.shape },
    run: async ({ reason, ...name }, { belfry }) => briefSubscription(await belfry.pause(name, { reason })),
  }),

  resume_subscription: tool({
    route: "resume",
    description: "Start a paused subscription's ticks again, from now on.",
    input: NAME,
    run: async (name, { belfry }) => briefSubscription(await belfry.resume(name)),
  }),

  delete_subscription: tool({
    route: "deleteSubscription",
    description: "Delete a subscription and its history for good, and cancel its active runs.",
    input: NAME,
    isDestructive: true,
    async run(name, { belfry }) {
      await belfry.deleteSubscription(name);
      return { deleted: name.id };
    },
  }),
};
