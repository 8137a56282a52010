import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Run } from "../../contract/run.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { refine } from "../shell/navigation.tsx";
import { subscriptionRoute } from "../shell/routes.ts";
import { Facts } from "../ui/layout.tsx";
import { Time, ZoneContext } from "../ui/time.tsx";
import { numberText } from "../words/numbers.ts";
import { STATUSES } from "../words/runs.ts";
import { durationText } from "../words/time.ts";
import { timeText } from "../words/zones.ts";

interface ActivityProps {
  subscription: Subscription;
  /** Newest first. */
  runs: Run[];
}

/** The lifetime counters, over a chart of the latest runs. */
export function Activity({ subscription, runs }: ActivityProps): VNode {
  const { counters } = subscription;
  const statuses = ["completed", "failed", "skipped", "missed", "cancelled"] as const;
  const facts = Object.fromEntries(statuses.map((status) => [STATUSES[status].label, numberText(counters[status])]));
  return (
    <section class="card" aria-label="Activity">
      <Facts class="counters" facts={{ Runs: numberText(counters.runs), ...facts }} />
      {runs.length > 0 && <Chart subscription={subscription} runs={runs} />}
    </section>
  );
}

/** A bar for each run: its height is the duration, its colour the outcome. The history has the same in words. */
function Chart({ subscription, runs }: ActivityProps): VNode {
  const zone = useContext(ZoneContext);
  const now = Date.now();
  const lengthOf = ({ durationMs, firedAt }: Run): number => durationMs ?? (firedAt ? now - Date.parse(firedAt) : 0);
  const longest = Math.max(1, ...runs.map(lengthOf));
  const oldestFirst = runs.toReversed();
  return (
    <figure class="chart" aria-label="Duration and outcome of the latest runs">
      <div class="chart-scale" aria-hidden="true">
        <span>{durationText(longest)}</span>
        <span>{durationText(longest / 2)}</span>
        <span>0</span>
      </div>
      <div class="chart-bars">
        {oldestFirst.map((run) => {
          const { label, tone } = STATUSES[run.status];
          const took = run.firedAt ? `, ${durationText(lengthOf(run))}` : "";
          return (
            <button
              key={run.id}
              type="button"
              tabIndex={-1}
              title={`${timeText(run.scheduledAt, zone, now)}: ${label}${took}`}
              data-tone={tone}
              onClick={() => refine(subscriptionRoute(subscription, run.id))}
            >
              <i style={{ height: `${(100 * lengthOf(run)) / longest}%` }} />
            </button>
          );
        })}
      </div>
      <figcaption class="row wrap">
        <span class="grow">
          Duration of each run since <Time at={oldestFirst[0]?.scheduledAt ?? subscription.createdAt} />
        </span>
        {[...new Set(oldestFirst.map(({ status }) => status))].map((status) => (
          <span key={status} class="legend" data-tone={STATUSES[status].tone}>
            {STATUSES[status].label}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
