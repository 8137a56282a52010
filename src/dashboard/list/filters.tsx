import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Tally } from "../../contract/api.ts";
import { LIMITS } from "../../contract/limits.ts";
import { refine } from "../shell/navigation.tsx";
import type { ListRoute } from "../shell/routes.ts";
import { useSession } from "../shell/session.ts";
import { useLoad } from "../shell/use-load.ts";
import { Icon } from "../ui/icon.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { numberText } from "../words/numbers.ts";

const TYPING_MS = 200;

export function Filters({ route, tally }: { route: ListRoute; tally?: Tally }): VNode {
  const { caller } = useSession().overview;
  const tab = (label: string, count?: number, tone?: string): VNode => (
    <>
      {label}
      {count !== undefined && (
        <span class="count" data-tone={count > 0 ? tone : undefined}>
          {numberText(count)}
        </span>
      )}
    </>
  );
  return (
    <div class="filters">
      <Segmented<ListRoute["show"]>
        label="Show"
        value={route.show}
        onChange={(show) => refine({ ...route, show })}
        options={[
          [undefined, tab("All", tally?.subscriptions)],
          ["failing", tab("Failing", tally?.failing, "bad")],
          ["paused", tab("Paused", tally?.paused)],
          ["finished", tab("Finished")],
        ]}
      />
      <Search route={route} />
      {caller.agent === null && <AgentFilter route={route} />}
    </div>
  );
}

function Search({ route }: { route: ListRoute }): VNode {
  // null while the address holds all that was typed.
  const [typed, setTyped] = useState<string | null>(null);
  useEffect(() => {
    if (typed === null) return;
    const timer = setTimeout(() => {
      refine({ ...route, q: typed });
      setTyped((latest) => (latest === typed ? null : latest));
    }, TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed, route]);
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label="Search"
        placeholder="Search"
        maxLength={LIMITS.labelLength}
        value={typed ?? route.q ?? ""}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
    </label>
  );
}

function AgentFilter({ route }: { route: ListRoute }): VNode {
  const { client, overview } = useSession();
  const { value } = useLoad(
    (options) => client.listAgents({ limit: LIMITS.pageSize }, options),
    overview.subscriptions,
  );
  const names = new Set([...(value?.agents.map(({ agent }) => agent) ?? []), ...(route.agent ? [route.agent] : [])]);
  return (
    <select
      aria-label="Agent"
      value={route.agent ?? ""}
      onChange={(event) => refine({ ...route, agent: event.currentTarget.value })}
    >
      <option value="">All agents</option>
      {[...names].map((name) => (
        <option key={name}>{name}</option>
      ))}
      {value?.nextCursor && <option disabled>Search to find the others</option>}
    </select>
  );
}
