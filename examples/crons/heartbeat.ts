import { defineCron } from "belfry/engine";

export default defineCron({
  schedule: "*/5 * * * * *",
  name: "Heartbeat",
  description: "Shows how soon after its tick a handler starts.",
  catchUp: "skip",
  handler({ scheduledAt, log }) {
    const delayMs = Date.now() - scheduledAt.getTime();
    log(`Tick of ${scheduledAt.toISOString()}, started after ${delayMs} ms.`);
    return { delayMs };
  },
});
