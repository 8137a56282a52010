import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { eachOf, pollUntil } from "../support/measure.ts";
import { startServer } from "../support/programs.ts";
import { type Contender, CRON, ZONE } from "./contender.ts";
import { post } from "./post.ts";

Runtime.install({ logger: new DefaultLogger("ERROR") });

export const start: Contender = async ({ count, url, startAt, dataDir }, stack) => {
  const port = await startServer(stack, "temporal", (port) => [
    ...["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", `${port}`],
    ...["--db-filename", join(dataDir, "temporal.db")],
    // By default, the schedules of a namespace start only ten workflows a second.
    ...["--dynamic-config-value", "worker.schedulerNamespaceStartWorkflowRPS=100000"],
  ]);
  const address = `127.0.0.1:${port}`;
  const connection = await Connection.connect({ address });
  stack.defer(() => connection.close());
  await pollUntil(() =>
    connection.workflowService.describeNamespace({ namespace: "default" }).then(Boolean, () => false),
  );

  const native = await NativeConnection.connect({ address });
  const workflowsPath = join(import.meta.dirname, "temporal-workflow.ts");
  const worker = await Worker.create({ connection: native, taskQueue: "bench", workflowsPath, activities: { post } });
  const running = worker.run();
  stack.defer(async () => {
    worker.shutdown();
    await running;
    await native.close();
  });

  const client = new Client({ connection });
  await eachOf(count, 8, (index) =>
    client.schedule.create({
      scheduleId: `job-${index}`,
      spec: { cronExpressions: [`${CRON} *`], timezone: ZONE, startAt: new Date(startAt) },
      action: { type: "startWorkflow", workflowType: "tick", taskQueue: "bench", args: [url] },
    }),
  );
};
