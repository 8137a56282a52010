import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import {
  AgentEvent,
  type AgentExecutor,
  DefaultRequestHandler,
  type ExecutionEventBus,
  InMemoryTaskStore,
} from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";

// An A2A agent with no model behind it. Words in its prompt decide what it does: "slowly", "ask" and "fail".

const stoppers = new Map<string, AbortController>();

const executor: AgentExecutor = {
  async execute({ taskId, contextId, userMessage, task }, bus) {
    const prompt = userMessage.parts.map(({ content }) => (content?.$case === "text" ? content.value : "")).join("");
    // Belfry sends the facts of the run with the first message. Any later one is a person's answer.
    const belfry = (task?.history[0] ?? userMessage).metadata?.belfry;
    const submitted = Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_SUBMITTED" } });
    bus.publish(AgentEvent.task(task ?? submitted));
    setState(bus, taskId, "WORKING", "Reading the news.");

    if (prompt.includes("slowly")) {
      const stopper = new AbortController();
      stoppers.set(taskId, stopper);
      await sleep(120_000, null, stopper).catch(() => {});
      stoppers.delete(taskId);
      if (stopper.signal.aborted) return;
    }
    if (prompt.includes("fail")) return setState(bus, taskId, "FAILED", "The news feed is down.");
    if (prompt.includes("ask")) return setState(bus, taskId, "INPUT_REQUIRED", "May I send the digest?");

    const parts = [{ text: `Done: ${prompt}` }, { data: { scheduledAt: belfry?.schedule.scheduledAt } }];
    const artifact = { artifactId: "digest", parts };
    bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact })));
    // These two feed a subscription's budget and its pacing.
    const nextRunAt = new Date(Date.now() + 3_600_000).toISOString();
    setState(bus, taskId, "COMPLETED", "Sent.", { usage: { tokens: 1200, usd: 0.02 }, nextRunAt });
  },

  async cancelTask(taskId, bus) {
    setState(bus, taskId, "CANCELED", "Stopped on request.");
    stoppers.get(taskId)?.abort();
  },
};

function setState(bus: ExecutionEventBus, taskId: string, state: string, text: string, metadata?: object): void {
  const message = { messageId: crypto.randomUUID(), role: "ROLE_AGENT", parts: [{ text }] };
  const status = { state: `TASK_STATE_${state}`, message, timestamp: new Date().toISOString() };
  bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, status, metadata })));
}

const app = express();
const server = app.listen(Number(process.env.PORT ?? 4100), "127.0.0.1", (error) => {
  if (error) throw error;
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/a2a`;
  const card = AgentCard.fromJSON({
    name: "Digest",
    description: "Writes a digest of the news.",
    version: "1.0.0",
    supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: {},
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain", "application/json"],
  });
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
  app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
  app.use("/a2a", jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
  console.log(`The agent listens at ${url}`);
});
