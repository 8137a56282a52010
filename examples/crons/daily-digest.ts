import { defineCron, type TickContext } from "belfry/engine";
import type { App, Message } from "./_context.ts";

interface Digest {
  lastMessageId: number;
  text: string;
}

/** The last completed run's result says where to go on, so the job needs no table of its own. */
function unread({ context, previous }: TickContext<App>): Promise<Message[]> {
  return context.messagesAfter((previous?.result as Digest | undefined)?.lastMessageId ?? 0);
}

export default defineCron<App>({
  schedule: "7 8 * * 1-5",
  timezone: "Europe/Paris",
  name: "Daily digest",
  exclude: ["* * 25 12 *"],
  // A morning digest is no use in the evening.
  catchUpWindowSeconds: 4 * 3600,
  budget: { per: "month", tokens: 2_000_000 },

  gate: async (tick) => (await unread(tick)).length > 0,

  async handler(run) {
    // A manual trigger passes the gate by.
    const messages = await unread(run);
    const last = messages.at(-1);
    if (!last) return run.skip("No new messages.");

    const { text, tokens } = await run.context.summarize(messages, run.signal);
    run.spend({ tokens });
    run.log(`Summed up ${messages.length} messages${run.catchup ? ", later than planned" : ""}.`);
    return { lastMessageId: last.id, text } satisfies Digest;
  },
});
