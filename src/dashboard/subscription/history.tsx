import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { RunPage } from "../../contract/api.ts";
import { LIMITS } from "../../contract/limits.ts";
import { RUN_STATUSES, type RunStatus } from "../../contract/run.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { BackfillButton } from "../actions/backfill-button.tsx";
import { cursorTrail, refine } from "../shell/navigation.tsx";
import type { SubscriptionRoute } from "../shell/routes.ts";
import { useSession } from "../shell/session.ts";
import { useLive } from "../shell/use-load.ts";
import { Card } from "../ui/layout.tsx";
import { LoadError, Loading } from "../ui/notice.tsx";
import { Pager } from "../ui/pager.tsx";
import { Time, ZoneContext } from "../ui/time.tsx";
import { isCovered, STATUSES } from "../words/runs.ts";
import { RunRow } from "./run-row.tsx";

export const PAGE_OF_RUNS = 30;

interface HistoryProps {
  route: SubscriptionRoute;
  subscription: Subscription;
  /** The first page without a filter, which the chart needs anyway. */
  latest: RunPage;
  refreshMs: number;
}

export function History({ route, subscription, latest, refreshMs }: HistoryProps): VNode {
  const { client, canWrite } = useSession();
  const zone = useContext(ZoneContext);
  const { status } = route;
  const query = { status, cursor: cursorTrail().at(-1), limit: PAGE_OF_RUNS };
  const isLatest = !status && !query.cursor;
  const other = useLive(
    async (options) => (isLatest ? null : client.listRuns(route, query, options)),
    query,
    refreshMs,
  );
  const page = isLatest ? latest : other.value;

  // A link may name a run that is not on this page.
  const away = page && !page.runs.some(({ id }) => id === route.run) ? route.run : undefined;
  const linked = useLive(
    async (options) =>
      away ? client.getRun({ agent: route.agent, subscription: route.id, id: away }, {}, options) : null,
    away ?? null,
    refreshMs,
  );
  const runs = [...(page?.runs ?? []), ...(away && linked.value?.id === away ? [linked.value] : [])];

  const controls = (
    <>
      <select
        aria-label="Status"
        value={status ?? ""}
        onChange={(event) => refine({ ...route, run: undefined, status: event.currentTarget.value as RunStatus })}
      >
        <option value="">All runs</option>
        {RUN_STATUSES.map((option) => (
          <option key={option} value={option}>
            {STATUSES[option].label}
          </option>
        ))}
      </select>
      {canWrite && <BackfillButton subscription={subscription}>Backfill</BackfillButton>}
    </>
  );

  return (
    <Card title="History" class="paged history" aside={controls}>
      <LoadError error={other.error ?? linked.error} />
      {runs.length > 0 && (
        <div class="run column-heads" aria-hidden="true">
          <span>Outcome</span>
          <span class="truncate">Tick ({zone})</span>
          <span />
          <span>Delay</span>
          <span>Duration</span>
        </div>
      )}
      <ul class="rows" aria-label="Runs">
        {runs.map((run) => (
          <RunRow
            key={run.id}
            subscription={subscription}
            run={run}
            isCovered={isCovered(run, [...runs, ...latest.runs])}
            route={route}
          />
        ))}
      </ul>
      {!page && !other.error && <Loading />}
      {page && runs.length === 0 && <p class="empty muted">{status ? `No ${status} runs.` : "No runs yet."}</p>}
      {page && <Pager nextCursor={page.nextCursor} isPending={other.isPending} />}
      <p class="card-foot muted small">
        Looking for a tick that is not here? Those during a pause, on an exclusion, or before registration (
        <Time at={subscription.createdAt} />) leave no row. Runs are kept for {LIMITS.historyDays} days.
      </p>
    </Card>
  );
}
