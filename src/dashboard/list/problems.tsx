import type { VNode } from "preact";
import type { BrokenSubscription, Rejected } from "../../contract/api.ts";
import { Link } from "../shell/navigation.tsx";
import { subscriptionRoute } from "../shell/routes.ts";
import { Notice } from "../ui/notice.tsx";
import { counted } from "../words/numbers.ts";

const SHOWN_AT_ONCE = 3;

export function RejectedEntries({ entries }: { entries: Rejected[] }): VNode | null {
  if (entries.length === 0) return null;
  const items = entries.map(({ agent, id, schedule, reason }) => (
    <li key={`${agent}/${id}`}>
      <b>
        {agent} / {id}
      </b>
      {schedule && <code>{schedule}</code>}
      <span>{reason}</span>
    </li>
  ));
  const verb = entries.length === 1 ? "was rejected, and is" : "were rejected, and are";
  return (
    <Notice tone="warning" title={`${counted(entries.length, "declared definition")} ${verb} not in effect.`}>
      <Entries items={items} />
    </Notice>
  );
}

export function Broken({ entries }: { entries: BrokenSubscription[] }): VNode | null {
  if (entries.length === 0) return null;
  const items = entries.map((entry) => (
    <li key={`${entry.agent}/${entry.id}`}>
      <Link to={subscriptionRoute(entry)} class="link">
        {entry.agent} / {entry.id}
      </Link>
      <span>{entry.error}</span>
    </li>
  ));
  return (
    <Notice tone="bad" title={`${counted(entries.length, "subscription")} on this page cannot be read.`}>
      <Entries items={items} />
    </Notice>
  );
}

function Entries({ items }: { items: VNode[] }): VNode {
  const rest = items.slice(SHOWN_AT_ONCE);
  return (
    <>
      <ul class="entries">{items.slice(0, SHOWN_AT_ONCE)}</ul>
      {rest.length > 0 && (
        <details>
          <summary class="link">{rest.length} more</summary>
          <ul class="entries">{rest}</ul>
        </details>
      )}
    </>
  );
}
