import type { ComponentChildren, VNode } from "preact";
import type { Subscription } from "../../contract/subscription.ts";
import { DeleteButton, ResetButton } from "../actions/state-buttons.tsx";
import { Link } from "../shell/navigation.tsx";
import { useSession } from "../shell/session.ts";
import { Card, Facts, TextBlock } from "../ui/layout.tsx";
import { Time } from "../ui/time.tsx";
import { counted } from "../words/numbers.ts";
import { CATCH_UPS, CLOCK_CHANGES, OVERLAPS, TARGETS } from "../words/policies.ts";
import { secondsText } from "../words/time.ts";

export function Settings({ subscription }: { subscription: Subscription }): VNode {
  const { canWrite } = useSession();
  const { override, enabled, payload, source } = subscription;
  return (
    <Card
      title="Definition"
      class="definition"
      aside={source === "declared" && <span class="tag">Declared in code</span>}
    >
      <div class="padded stack tight">
        <Facts class="settings" facts={{ ...identityFacts(subscription), ...policyFacts(subscription) }} />
        {payload !== null && <TextBlock title="Payload">{JSON.stringify(payload, null, 2)}</TextBlock>}
      </div>
      {override && (
        <div class="card-foot row">
          <p class="muted small grow">
            It stays {override} whatever its definition says. Reset follows the definition again, which has it{" "}
            {enabled ? "enabled" : "switched off"}.
          </p>
          {canWrite && <ResetButton subscription={subscription} />}
        </div>
      )}
      {canWrite && (
        <div class="card-foot row">
          <p class="muted small grow">Deleting it also deletes its history.</p>
          <DeleteButton subscription={subscription} />
        </div>
      )}
    </Card>
  );
}

function identityFacts({ agent, id, cron, target, objective }: Subscription): Record<string, ComponentChildren> {
  return {
    Agent: (
      <Link to={{ page: "list", agent }} class="link">
        {agent}
      </Link>
    ),
    Id: <code>{id}</code>,
    Cron: cron && <code>{cron}</code>,
    [TARGETS[target.type].label]: <code>{target.url}</code>,
    Graph: target.assistantId,
    Headers: Object.keys(target.headers).join(", "),
    Objective: objective,
  };
}

function policyFacts(subscription: Subscription): Record<string, ComponentChildren> {
  const { startAt, endAt, exclude, maxRuns, jitterSeconds, gate, pacing, notify, concurrencyKey } = subscription;
  const { timeoutSeconds, waitingTimeoutSeconds, pauseAfterFailures } = subscription;
  return {
    Starts: startAt && <Time at={startAt} />,
    Ends: endAt && <Time at={endAt} />,
    "At most": maxRuns && counted(maxRuns, "run"),
    Excludes: exclude.length > 0 && <code>{exclude.join("\n")}</code>,
    Jitter: jitterSeconds && `Up to ${secondsText(jitterSeconds)}`,
    "Clock changes": subscription.dst !== "once" && CLOCK_CHANGES[subscription.dst].label,
    Overlap: OVERLAPS[subscription.overlap].label,
    "Missed ticks": CATCH_UPS[subscription.catchUp.policy].label,
    Concurrency: concurrencyKey && `${subscription.concurrencyLimit} at a time in ${concurrencyKey}`,
    Attempts: `Up to ${subscription.retry.maxAttempts}`,
    Timeout: timeoutSeconds ? secondsText(timeoutSeconds) : "None",
    "May wait": waitingTimeoutSeconds && secondsText(waitingTimeoutSeconds),
    "Pauses after": pauseAfterFailures && `${counted(pauseAfterFailures, "failure")} in a row`,
    Gate: gate && <code>{gate.url}</code>,
    Pacing: pacing && `${secondsText(pacing.minSeconds)} to ${secondsText(pacing.maxSeconds)}`,
    Alerts: notify && <code>{notify.url}</code>,
  };
}
