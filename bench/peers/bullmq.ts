import { Queue, Worker } from "bullmq";
import { eachOf } from "../support/measure.ts";
import { startServer } from "../support/programs.ts";
import { type Contender, CRON, ZONE } from "./contender.ts";
import { post } from "./post.ts";

export const start: Contender = async ({ count, url, startAt, dataDir }, stack) => {
  // As durable as the others: a write is on disk before it is acknowledged.
  const durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", "", "--dir", dataDir];
  const port = await startServer(stack, "redis-server", (port) => [
    "--bind",
    "127.0.0.1",
    "--port",
    `${port}`,
    ...durable,
  ]);
  const connection = { host: "127.0.0.1", port };
  const queue = new Queue("bench", { connection });
  const worker = new Worker("bench", (job) => post(url, { id: job.id }), { connection, concurrency: 100 });
  stack.defer(async () => void (await Promise.all([worker.close(true), queue.close()])));
  const repeat = { pattern: CRON, tz: ZONE, startDate: startAt - 1000 };
  await eachOf(count, 8, (index) => queue.upsertJobScheduler(`job-${index}`, repeat));
};
