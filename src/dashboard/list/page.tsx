import type { VNode } from "preact";
import type { Tally } from "../../contract/api.ts";
import { cursorTrail, Link } from "../shell/navigation.tsx";
import type { ListRoute } from "../shell/routes.ts";
import { useSession } from "../shell/session.ts";
import { useLive } from "../shell/use-load.ts";
import { Icon } from "../ui/icon.tsx";
import { PageHead } from "../ui/layout.tsx";
import { LoadError, Loading } from "../ui/notice.tsx";
import { Pager } from "../ui/pager.tsx";
import { counted, numberText } from "../words/numbers.ts";
import { Filters } from "./filters.tsx";
import { FirstSteps } from "./first-steps.tsx";
import { Broken, RejectedEntries } from "./problems.tsx";
import { Rows } from "./rows.tsx";

export function ListPage({ route }: { route: ListRoute }): VNode {
  const { client, overview, canWrite } = useSession();
  const { agent, show } = route;
  const query = {
    agent,
    q: route.q?.trim() || undefined,
    cursor: cursorTrail().at(-1),
    ...(show === "failing" ? { health: show } : { state: show }),
  };
  const { value: page, error, isPending } = useLive((options) => client.listSubscriptions(query, options), query);
  const chosen = useLive(async (options) => (agent ? client.getAgent(agent, options) : null), agent ?? null);
  const scope = agent ? (chosen.value?.agent === agent ? chosen.value : undefined) : overview;
  const isEmpty = page?.subscriptions.length === 0 && page.broken.length === 0;

  const create = canWrite && (
    <Link to={{ page: "new", agent }} class="button primary">
      <Icon name="plus" />
      New subscription
    </Link>
  );

  return (
    <>
      <PageHead title="Subscriptions" actions={create}>
        <p class="muted">{tallyText(overview)}</p>
      </PageHead>
      <LoadError error={error} isStale={Boolean(page)} />
      <RejectedEntries entries={scope?.rejected ?? []} />
      <Broken entries={page?.broken ?? []} />
      {isEmpty && overview.subscriptions === 0 ? (
        <FirstSteps />
      ) : (
        <div class="stack paged">
          <Filters route={route} tally={query.q ? undefined : scope} />
          <div class="card" aria-busy={isPending}>
            {page ? <Rows subscriptions={page.subscriptions} /> : !error && <Loading />}
            {isEmpty && <NoMatch route={route} />}
            {page && <Pager nextCursor={page.nextCursor} isPending={isPending} />}
          </div>
        </div>
      )}
    </>
  );
}

function tallyText({ subscriptions, failing }: Tally): string {
  if (subscriptions === 0) return "Nothing is scheduled yet.";
  const all = counted(subscriptions, "subscription");
  return failing === 0 ? `${all}, none failing.` : `${numberText(failing)} of ${all} failing.`;
}

function NoMatch({ route: { q, show } }: { route: ListRoute }): VNode {
  return (
    <div class="empty">
      <strong>{show && !q ? `Nothing is ${show}.` : "No subscription matches."}</strong>
      <Link to={{ page: "list" }} class="link">
        Show all subscriptions
      </Link>
    </div>
  );
}
