import type { VNode } from "preact";
import type { Subscription } from "../../contract/subscription.ts";
import { RunNowButton } from "../actions/run-buttons.tsx";
import { PauseButton } from "../actions/state-buttons.tsx";
import { Link } from "../shell/navigation.tsx";
import { subscriptionRoute } from "../shell/routes.ts";
import { useSession } from "../shell/session.ts";
import { HealthMark, OutcomeStrip, StateTag } from "../ui/status.tsx";
import { Relative } from "../ui/time.tsx";
import { failureText, isBudgetSpent, titleOf } from "../words/condition.ts";
import { STATUSES } from "../words/runs.ts";

export function Rows({ subscriptions }: { subscriptions: Subscription[] }): VNode | null {
  if (subscriptions.length === 0) return null;
  return (
    <>
      <div class="subscription column-heads" aria-hidden="true">
        <span>Name</span>
        <span>Health</span>
        <span>Schedule</span>
        <span>Last run</span>
        <span>Next run</span>
      </div>
      <ul class="rows" aria-label="Subscriptions">
        {subscriptions.map((subscription) => (
          <Row key={`${subscription.agent}/${subscription.id}`} subscription={subscription} />
        ))}
      </ul>
    </>
  );
}

function Row({ subscription }: { subscription: Subscription }): VNode {
  const { canWrite } = useSession();
  const { agent, id, name, health, lastRun, summary, cron } = subscription;
  return (
    <li class="subscription">
      <div class="cell-name">
        <Link to={subscriptionRoute(subscription)} class="row-link truncate">
          {titleOf(subscription)}
        </Link>
        <p class="muted small truncate">
          <Link to={{ page: "list", agent }} class="agent-link">
            {agent}
          </Link>
          {name && ` / ${id}`}
        </p>
      </div>
      <div class="cell-health">
        <HealthMark health={health} />
      </div>
      <div class="cell-schedule">
        <p class="clamp">{summary}</p>
        {cron && <code class="muted truncate">{cron}</code>}
      </div>
      <div class="cell-last">
        <OutcomeStrip recent={subscription.recent} />
        <p class="muted small">
          {lastRun ? `${STATUSES[lastRun.status].label} ` : "No runs yet"}
          {lastRun && <Relative at={lastRun.finishedAt ?? lastRun.scheduledAt} />}
        </p>
      </div>
      <NextRun subscription={subscription} />
      <div class="cell-actions row end">
        {canWrite && <RunNowButton subscription={subscription} isCompact />}
        {canWrite && <PauseButton subscription={subscription} isCompact />}
      </div>
      {health === "failing" && <p class="cell-error truncate">{failureText(subscription, Date.now())}</p>}
    </li>
  );
}

function NextRun({ subscription }: { subscription: Subscription }): VNode {
  const { nextRunAt, state, pause, activeRuns, backfill } = subscription;
  const remark =
    (pause && (pause.by === "belfry" ? "by itself" : `by ${pause.by}`)) ||
    (isBudgetSpent(subscription) && "Budget spent") ||
    (backfill && "Backfilling") ||
    (activeRuns > 0 && `${activeRuns} active now`);
  return (
    <div class="cell-next">
      {nextRunAt ? (
        <p>
          <span class="narrow-label">Next </span>
          <Relative at={nextRunAt} isDue />
        </p>
      ) : (
        <StateTag state={state} />
      )}
      {remark && <p class="muted small truncate">{remark}</p>}
    </div>
  );
}
