import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { isActive, type RunSummary } from "../../contract/run.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { useSession } from "../shell/session.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { titleOf } from "../words/condition.ts";
import { BackfillButton } from "./backfill-button.tsx";
import { useAction } from "./use-action.ts";
import { useFollow } from "./use-follow.ts";

export function RunNowButton({ subscription, isCompact }: { subscription: Subscription; isCompact?: boolean }): VNode {
  const { client } = useSession();
  const follow = useFollow(subscription);
  const action = useAction("Could not start a run", async () => follow((await client.trigger(subscription)).run));
  const look = isCompact ? { kind: "quiet" as const, label: `Run ${titleOf(subscription)} now` } : {};
  return (
    <Button kind="primary" icon="bolt" {...look} {...action}>
      Run now
    </Button>
  );
}

interface RunProps {
  subscription: Subscription;
  run: RunSummary;
  /** Whether its tick has a completed or active run. Running it again then needs a confirmation. */
  isCovered?: boolean;
}

/** What can be done about a run: cancel it, run it again, or run the ticks that it stands for. */
export function RunAction({ subscription, run, isCovered }: RunProps): VNode | null {
  if (!useSession().canWrite) return null;
  if (isActive(run.status)) return <CancelButton subscription={subscription} run={run} />;
  if ((run.count ?? 1) === 1) return <RetryButton subscription={subscription} run={run} isCovered={isCovered} />;
  const range = { from: run.scheduledAt, to: run.lastScheduledAt ?? run.scheduledAt };
  return (
    <BackfillButton subscription={subscription} range={range}>
      Run these ticks
    </BackfillButton>
  );
}

function CancelButton({ subscription: { agent, id }, run }: RunProps): VNode {
  const { client } = useSession();
  const action = useAction("Could not cancel the run", () => client.cancelRun({ agent, subscription: id, id: run.id }));
  return (
    <Button icon="stop" {...action}>
      Cancel run
    </Button>
  );
}

function RetryButton({ subscription, run, isCovered }: RunProps): VNode {
  const { client } = useSession();
  const [isAsking, setAsking] = useState(false);
  const follow = useFollow(subscription);
  const name = { agent: subscription.agent, subscription: subscription.id, id: run.id };
  const action = useAction("Could not run it again", async () => follow((await client.retryRun(name)).run));
  return (
    <>
      <Button icon="retry" {...action} {...(isCovered && { onClick: () => setAsking(true) })}>
        {run.firedAt ? "Run again" : "Run this tick"}
      </Button>
      {isAsking && (
        <Dialog
          title="Run this tick a second time?"
          action="Run again"
          onConfirm={async () => void action.onClick()}
          onClose={() => setAsking(false)}
        >
          <p class="muted">
            A run of this tick has completed or is under way. A new one has an id of its own, so the target will repeat
            the work.
          </p>
        </Dialog>
      )}
    </>
  );
}
