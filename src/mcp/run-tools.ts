import type { RunName } from "../client/client.ts";
import type { Triggered } from "../contract/api.ts";
import { BODIES, QUERIES } from "../contract/schemas/requests.ts";
import { label } from "../contract/schemas/values.ts";
import { NAME, tool } from "./tool.ts";
import { briefRun, fullRun, withoutEmpty } from "./views.ts";

const RUNS_A_PAGE = 10;

const RUN = { ...NAME, run: label.describe("The run's id.") };

export const RUN_TOOLS = {
  trigger_subscription: tool({
    route: "trigger",
    description: "Start one run now, leaving the schedule as it is. get_run tells how it ends.",
    input: { ...NAME, ...BODIES.trigger.shape },
    run: async ({ agent, id, ...request }, { belfry }) => triggered(await belfry.trigger({ agent, id }, request)),
  }),

  list_runs: tool({
    route: "listRuns",
    description: "List a subscription's runs and how they ended, newest first.",
    input: {
      ...NAME,
      ...QUERIES.listRuns.shape,
      limit: QUERIES.listRuns.shape.limit.describe(`Default ${RUNS_A_PAGE}.`),
    },
    async run({ agent, id, ...query }, { belfry }) {
      const { runs, nextCursor } = await belfry.listRuns({ agent, id }, { limit: RUNS_A_PAGE, ...query });
      return { runs: runs.map(briefRun), ...withoutEmpty({ nextCursor }) };
    },
  }),

  get_run: tool({
    route: "getRun",
    description: "Get a run with its result, error, logs and usage.",
    input: { ...RUN, wait: QUERIES.getRun.shape.wait },
    run: async ({ wait, ...name }, { belfry }) => fullRun(await belfry.getRun(runNameOf(name), { wait })),
  }),

  cancel_run: tool({
    route: "cancelRun",
    description: "Cancel an active run, and tell its target to stop.",
    input: RUN,
    isDestructive: true,
    run: async (name, { belfry }) => briefRun(await belfry.cancelRun(runNameOf(name))),
  }),

  retry_run: tool({
    route: "retryRun",
    description: "Run a finished run's tick again, as a new run.",
    input: RUN,
    run: async (name, { belfry }) => triggered(await belfry.retryRun(runNameOf(name))),
  }),

  start_backfill: tool({
    route: "backfill",
    description:
      "Run each past tick from `from` to `to` (ISO 8601) that was never sent, in order. Each is a whole run.",
    input: { ...NAME, ...BODIES.backfill.shape },
    run: ({ agent, id, ...range }, { belfry }) => belfry.backfill({ agent, id }, range),
  }),

  stop_backfill: tool({
    route: "stopBackfill",
    description: "Stop a backfill after its current run.",
    input: NAME,
    async run(name, { belfry }) {
      await belfry.stopBackfill(name);
      return { stopped: name.id };
    },
  }),
};

function runNameOf({ agent, id, run }: Record<keyof typeof RUN, string>): RunName {
  return { agent, subscription: id, id: run };
}

function triggered({ run, deduplicated }: Triggered): object {
  return { run: briefRun(run), deduplicated };
}
