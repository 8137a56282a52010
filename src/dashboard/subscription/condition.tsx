import type { VNode } from "preact";
import { isActive, type Run } from "../../contract/run.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { BackfillButton } from "../actions/backfill-button.tsx";
import { RunAction } from "../actions/run-buttons.tsx";
import { useAction } from "../actions/use-action.ts";
import { Link } from "../shell/navigation.tsx";
import { subscriptionRoute } from "../shell/routes.ts";
import { useSession } from "../shell/session.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Time, useNow } from "../ui/time.tsx";
import { conditionOf, isBudgetSpent } from "../words/condition.ts";
import { counted } from "../words/numbers.ts";
import { isCovered } from "../words/runs.ts";

export function ConditionNotice({ subscription, runs }: { subscription: Subscription; runs: Run[] }): VNode {
  const { canWrite } = useSession();
  const { tone, headline, details, run, gap } = conditionOf(subscription, runs, useNow());
  const offersGap = gap && canWrite;
  const actions = (run || offersGap) && (
    <>
      {run && (
        <Link to={subscriptionRoute(subscription, run.id)} class="button">
          View run
        </Link>
      )}
      {run && !isActive(run.status) && (
        <RunAction key={run.id} subscription={subscription} run={run} isCovered={isCovered(run, runs)} />
      )}
      {offersGap && (
        <BackfillButton subscription={subscription} range={gap}>
          Run the paused ticks
        </BackfillButton>
      )}
    </>
  );
  return (
    <section aria-label="Condition" class="condition">
      <Notice tone={tone} title={headline} actions={actions}>
        {details.map((detail) => (
          <p key={detail} class="clamp">
            {detail}
          </p>
        ))}
      </Notice>
    </section>
  );
}

export function BackfillProgress({ subscription }: { subscription: Subscription }): VNode | null {
  const { client, canWrite } = useSession();
  const stop = useAction("Could not stop the backfill", () => client.stopBackfill(subscription));
  const { backfill } = subscription;
  if (!backfill) return null;
  const title = `Backfilling: ${backfill.remaining > 0 ? `${counted(backfill.remaining, "tick")} to go` : "the last tick"}.`;
  return (
    <Notice tone="busy" title={title} actions={canWrite && <Button {...stop}>Stop backfill</Button>}>
      <p>
        From <Time at={backfill.from} /> to <Time at={backfill.to} />.
        {isBudgetSpent(subscription) && " It goes on when the budget starts afresh."}
      </p>
    </Notice>
  );
}
