import { messageOf } from "../../client/errors.ts";
import { isActive, type Run } from "../../contract/run.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { subscriptionRoute } from "../shell/routes.ts";
import { useSession } from "../shell/session.ts";
import { useToast } from "../shell/toasts.tsx";
import { titleOf } from "../words/condition.ts";
import { explainRun, STATUSES } from "../words/runs.ts";
import { durationText } from "../words/time.ts";

/** Gives a function that tells how a run is going, until it has ended or the message is dismissed. It never throws. */
export function useFollow(subscription: Subscription): (run: Run) => Promise<void> {
  const { client, changed } = useSession();
  const toast = useToast();

  return async (started) => {
    const watch = new AbortController();
    const name = titleOf(subscription);
    const about = { id: started.id, run: subscriptionRoute(subscription, started.id), onDismiss: () => watch.abort() };
    try {
      for await (const run of client.watchRun(started, { signal: watch.signal })) {
        const { status, durationMs } = run;
        const verb = isActive(status) ? "is " : status === "completed" || status === "failed" ? "" : "was ";
        const took = status === "completed" && durationMs !== null ? ` in ${durationText(durationMs)}` : "";
        const title = `${name} ${verb}${status}${took}`;
        toast({ ...about, tone: STATUSES[status].tone, title, detail: explainRun(run, Date.now()) });
        changed();
      }
    } catch (error) {
      if (watch.signal.aborted) return;
      toast({
        ...about,
        tone: "warning",
        title: `${name} was started, but its end is unknown`,
        detail: messageOf(error),
      });
    }
  };
}
