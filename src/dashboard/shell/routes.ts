import { PAGES } from "../../contract/pages.ts";
import { RUN_STATUSES, type RunStatus } from "../../contract/run.ts";
import type { SubscriptionName } from "../../contract/subscription.ts";

const LIST_FILTERS = ["failing", "paused", "finished"] as const;

export interface ListRoute {
  page: "list";
  q?: string;
  agent?: string;
  show?: (typeof LIST_FILTERS)[number];
}

export interface SubscriptionRoute extends SubscriptionName {
  page: "subscription";
  status?: RunStatus;
  /** The run to open. */
  run?: string;
}

export type Route =
  ListRoute | SubscriptionRoute | ({ page: "edit" } & SubscriptionName) | { page: "new"; agent?: string };

export function routeAt({ pathname, searchParams }: URL): Route {
  const [agent, id, q, run, show, status] = ["agent", "id", "q", "run", "show", "status"].map(
    (name) => searchParams.get(name) || undefined,
  );
  if (pathname === PAGES.new) return { page: "new", agent };
  if (pathname === PAGES.edit && agent && id) return { page: "edit", agent, id };
  if (pathname === PAGES.subscription && agent && id) {
    return { page: "subscription", agent, id, run, status: RUN_STATUSES.find((known) => known === status) };
  }
  return { page: "list", q, agent, show: LIST_FILTERS.find((known) => known === show) };
}

export function hrefOf({ page, ...params }: Route): string {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return PAGES[page] + (query.size > 0 ? `?${query}` : "");
}

export function subscriptionRoute({ agent, id }: SubscriptionName, run?: string): SubscriptionRoute {
  return { page: "subscription", agent, id, run };
}
