import type { VNode } from "preact";
import { type Attempt, RUN_REASONS, type Run } from "../../contract/run.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { RunAction } from "../actions/run-buttons.tsx";
import { Link } from "../shell/navigation.tsx";
import { subscriptionRoute } from "../shell/routes.ts";
import { Facts, TextBlock } from "../ui/layout.tsx";
import { Time, useNow } from "../ui/time.tsx";
import { counted, usageText } from "../words/numbers.ts";
import { ATTEMPTS, CAUSES, delayMs, explainRun, valueText } from "../words/runs.ts";
import { durationText } from "../words/time.ts";

export interface RunDetailProps {
  subscription: Subscription;
  run: Run;
  isCovered: boolean;
}

export function RunDetail({ subscription, run, isCovered }: RunDetailProps): VNode {
  const now = useNow();
  const { error, reason, logs, attempts, result } = run;
  const why = error && reason ? RUN_REASONS[reason] : explainRun(run, now);
  const delay = delayMs(run);
  const facts = {
    Cause: CAUSES[run.cause],
    "Last tick": (run.count ?? 1) > 1 && run.lastScheduledAt && <Time at={run.lastScheduledAt} />,
    Sent: run.firedAt ? <Time at={run.firedAt} /> : "Never",
    Delay: delay !== null && durationText(delay),
    Ended: run.finishedAt && <Time at={run.finishedAt} />,
    Usage: run.usage && usageText(run.usage),
    Run: (
      <Link to={subscriptionRoute(subscription, run.id)} class="link">
        <code>{run.id}</code>
      </Link>
    ),
  };
  return (
    <div class="run-detail stack">
      <div class="row wrap">
        <p class="run-why">{why || (run.status === "running" ? "The target is at work." : "The run completed.")}</p>
        <RunAction subscription={subscription} run={run} isCovered={isCovered} />
      </div>
      {error && (
        <TextBlock title="Error" tone="bad">
          {error}
        </TextBlock>
      )}
      {logs.length > 0 && <TextBlock title={`Logs · ${counted(logs.length, "line")}`}>{logs.join("\n")}</TextBlock>}
      {(result ?? "") !== "" && <TextBlock title="Result">{valueText(result)}</TextBlock>}
      {attempts.length > 0 && (
        <figure class="part">
          <figcaption>Attempts</figcaption>
          <ol class="attempts">
            {attempts.map((attempt) => (
              <AttemptRow key={attempt.number} attempt={attempt} />
            ))}
          </ol>
        </figure>
      )}
      <Facts class="run-facts" facts={facts} />
    </div>
  );
}

function AttemptRow({ attempt }: { attempt: Attempt }): VNode {
  const { number, startedAt, finishedAt, outcome, httpStatus, error } = attempt;
  const { label, tone } = outcome ? ATTEMPTS[outcome] : { label: "Under way", tone: "busy" };
  return (
    <li class="row wrap">
      <span class="muted">#{number}</span>
      <span class="legend" data-tone={tone}>
        {label}
      </span>
      {httpStatus !== null && <code>HTTP {httpStatus}</code>}
      <span class="muted push">
        <Time at={startedAt} />
        {finishedAt && ` · ${durationText(Math.max(0, Date.parse(finishedAt) - Date.parse(startedAt)))}`}
      </span>
      {error && <p class="muted">{error}</p>}
    </li>
  );
}
