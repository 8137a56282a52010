// One plain webhook with two schedules, told apart by their objectives. It needs BELFRY_URL and BELFRY_TOKEN.
import { serve } from "@hono/node-server";
import { createClient, cron, type Delivery } from "belfry/client";
import { verify, WebhookVerificationError } from "belfry/engine";
import { Hono } from "hono";

const belfry = createClient({ url: process.env.BELFRY_URL ?? "", token: process.env.BELFRY_TOKEN ?? "" });
const { secret } = await belfry.signingSecret("finance");

const OBJECTIVES: Record<string, (delivery: Delivery) => object> = {
  weekly_briefing: ({ schedule }) => ({
    briefing: `Week of ${schedule.scheduledAt.slice(0, 10)}`,
    late: schedule.catchup,
  }),
  overdue_alert: ({ payload }) => ({ checked: payload }),
};

const app = new Hono()
  .post("/pipeline", async (c) => {
    const delivery = await verify(c.req.raw, secret);
    const work = OBJECTIVES[delivery.schedule.objective ?? ""];
    return work ? c.json(work(delivery)) : c.text("This pipeline has no such objective.", 400);
  })
  .onError((error, c) => c.text(error.message, error instanceof WebhookVerificationError ? 401 : 500));

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT ?? 3000) }, async ({ port }) => {
  const declared = await belfry.declare("finance", {
    defaults: { target: { url: `http://127.0.0.1:${port}/pipeline` }, timezone: "Europe/Paris" },
    subscriptions: [
      cron.on("7 8 * * MON", { id: "briefing", objective: "weekly_briefing", catchUp: "all" }),
      cron.on("7 9 * * *", { id: "overdue", objective: "overdue_alert", payload: { days: 30 }, catchUp: "skip" }),
    ],
  });
  console.log("Declared:", declared);
});
