import { defineCron } from "belfry/engine";

export interface Env {
  VISITS: { list(options: { prefix: string }): Promise<{ keys: unknown[] }> };
}

export default defineCron<Env>({
  schedule: "55 23 * * *",
  async handler({ context: env, scheduledAt, log }) {
    const day = scheduledAt.toISOString().slice(0, 10);
    const { keys } = await env.VISITS.list({ prefix: day });
    log(`${keys.length} visits on ${day}.`);
    return { day, visits: keys.length };
  },
});
