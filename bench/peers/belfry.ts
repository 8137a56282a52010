import { startBelfry } from "../../test/support/belfry.ts";
import { eachOf } from "../support/measure.ts";
import { type Contender, CRON, ZONE } from "./contender.ts";

export const start: Contender = async ({ count, url, startAt }, stack) => {
  const { client, stop } = await startBelfry();
  stack.defer(stop);
  const definition = { cron: CRON, timezone: ZONE, startAt: new Date(startAt).toISOString(), target: { url } };
  await eachOf(count, 8, (index) => client.putSubscription({ agent: "bench", id: `job-${index}` }, definition));
};
