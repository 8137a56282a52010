import { setTimeout as sleep } from "node:timers/promises";
import { AIMessage } from "@langchain/core/messages";
import {
  Annotation,
  interrupt,
  type LangGraphRunnableConfig,
  MessagesAnnotation,
  StateGraph,
} from "@langchain/langgraph";

// A graph with no model behind it. Its input decides what it does.

const State = Annotation.Root({
  ...MessagesAnnotation.spec,
  topic: Annotation<string>,
  seconds: Annotation<number>,
  needsApproval: Annotation<boolean>,
  approval: Annotation<unknown>,
  /** Feeds a subscription's pacing. */
  nextRunAt: Annotation<string>,
});

async function write(state: typeof State.State, config: LangGraphRunnableConfig): Promise<typeof State.Update> {
  const topic = state.topic ?? state.messages.at(-1)?.text;
  if (!topic) throw new Error("There is no topic.");
  await sleep((state.seconds ?? 0) * 1000, null, { signal: config.signal });
  const scheduledAt = config.configurable?.belfry?.schedule.scheduledAt;
  // A chat model fills in `usage_metadata` itself. It feeds a subscription's budget.
  const usage_metadata = { input_tokens: 1000, output_tokens: 200, total_tokens: 1200 };
  return {
    messages: [new AIMessage({ content: `Digest of ${topic} for ${scheduledAt}`, usage_metadata })],
    nextRunAt: new Date(Date.now() + 3_600_000).toISOString(),
  };
}

function approve({ needsApproval }: typeof State.State): typeof State.Update {
  return needsApproval ? { approval: interrupt("May I send the digest?") } : {};
}

export const graph = new StateGraph(State)
  .addNode("write", write)
  .addNode("approve", approve)
  .addEdge("__start__", "write")
  .addEdge("write", "approve")
  .compile();
