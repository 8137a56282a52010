import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { hasCode } from "../../client/errors.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { RunNowButton } from "../actions/run-buttons.tsx";
import { DeleteButton, PauseButton } from "../actions/state-buttons.tsx";
import { RejectedEntries } from "../list/problems.tsx";
import { Link } from "../shell/navigation.tsx";
import type { SubscriptionRoute } from "../shell/routes.ts";
import { useSession } from "../shell/session.ts";
import { REFRESH_MS, useLive, useLoad } from "../shell/use-load.ts";
import { Icon } from "../ui/icon.tsx";
import { BACK_TO_LIST, PageHead } from "../ui/layout.tsx";
import { LoadError, Loading, Notice } from "../ui/notice.tsx";
import { HealthMark, StateTag } from "../ui/status.tsx";
import { ZoneContext } from "../ui/time.tsx";
import { titleOf } from "../words/condition.ts";
import { Activity } from "./activity.tsx";
import { BackfillProgress, ConditionNotice } from "./condition.tsx";
import { History, PAGE_OF_RUNS } from "./history.tsx";
import { Settings } from "./settings.tsx";
import { Spending } from "./spending.tsx";
import { Upcoming } from "./upcoming.tsx";
import { useShownZone } from "./zone-switch.tsx";

const BUSY_REFRESH_MS = 3000;

export function SubscriptionPage({ route }: { route: SubscriptionRoute }): VNode {
  const { client, canWrite } = useSession();
  const [isBusy, setBusy] = useState(false);
  const refreshMs = isBusy ? BUSY_REFRESH_MS : REFRESH_MS;
  const { value, error } = useLive(
    (options) =>
      Promise.all([
        client.getSubscription(route, {}, options),
        client.listRuns(route, { limit: PAGE_OF_RUNS }, options),
      ]),
    null,
    refreshMs,
  );
  const [subscription, latest] = value ?? [];
  useEffect(() => setBusy(Boolean(subscription?.activeRuns || subscription?.backfill)), [subscription]);
  const { zone, zoneSwitch } = useShownZone(subscription?.timezone ?? "UTC");
  const agent = useLoad((options) => client.getAgent(route.agent, options), null);
  const rejected = <RejectedEntries entries={agent.value?.rejected.filter(({ id }) => id === route.id) ?? []} />;

  if (hasCode(error, "not_found") || !subscription || !latest) {
    if (!error) return <Loading />;
    const actions = canWrite && hasCode(error, "broken") && <DeleteButton subscription={route} />;
    return (
      <>
        <PageHead title={route.id} back={BACK_TO_LIST} actions={actions} />
        {hasCode(error, "not_found") ? (
          <Notice tone="neutral" title={`The agent ${route.agent} has no such subscription.`}>
            <p>It may have been deleted, or removed from the agent's declaration.</p>
          </Notice>
        ) : (
          <LoadError error={error} />
        )}
        {rejected}
      </>
    );
  }

  return (
    <ZoneContext.Provider value={zone}>
      <Head subscription={subscription} />
      <LoadError error={error} isStale />
      <ConditionNotice subscription={subscription} runs={latest.runs} />
      {rejected}
      <BackfillProgress subscription={subscription} />
      <div class="columns">
        <div class="stack">
          <Activity subscription={subscription} runs={latest.runs} />
          <History route={route} subscription={subscription} latest={latest} refreshMs={refreshMs} />
        </div>
        <div class="stack">
          <Upcoming subscription={subscription} zoneSwitch={zoneSwitch} />
          <Spending subscription={subscription} />
          <Settings subscription={subscription} />
        </div>
      </div>
    </ZoneContext.Provider>
  );
}

function Head({ subscription }: { subscription: Subscription }): VNode {
  const { canWrite } = useSession();
  const { agent, id, summary, description, health, state } = subscription;
  const tags = (
    <span class="row">
      <HealthMark health={health} />
      <StateTag state={state} />
    </span>
  );
  const actions = canWrite && (
    <>
      <Link to={{ page: "edit", agent, id }} class="button">
        <Icon name="edit" />
        Edit
      </Link>
      <PauseButton subscription={subscription} />
      <RunNowButton subscription={subscription} />
    </>
  );
  return (
    <PageHead title={titleOf(subscription)} back={BACK_TO_LIST} tags={tags} actions={actions}>
      <p class="muted">
        {summary}
        {description && <span class="description">{description}</span>}
      </p>
    </PageHead>
  );
}
