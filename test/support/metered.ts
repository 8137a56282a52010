import { join } from "node:path";
import { startBundled } from "./bundled.ts";

const DAY = 86_400_000;

/** Belfry on the real runtime, with a record of every request to an object and what it read and wrote. */
export async function startMeteredBelfry() {
  const belfry = await startBundled(join(import.meta.dirname, "metered-worker.ts"));
  return Object.assign(belfry, {
    requests: () => belfry.logs.filter((line) => line.startsWith('{"object"')).map((line) => JSON.parse(line)),
    /** Gives a subscription the history of one that is over 30 days old, so that each tick also prunes. */
    async age({ agent, id }, { expired, kept }) {
      const plant = (from, count) => belfry.api("POST", "/v1/plant", { name: `${agent}/${id}`, from, count });
      await plant(Date.now() - 30.5 * DAY, expired);
      await plant(Date.now() - 20 * DAY, kept);
    },
  });
}
