import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { PreviewRequest } from "../../contract/api.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { useSession } from "../shell/session.ts";
import { useLoad } from "../shell/use-load.ts";
import { Card } from "../ui/layout.tsx";
import { Ticks } from "../ui/ticks.tsx";
import { ZoneContext } from "../ui/time.tsx";
import { counted } from "../words/numbers.ts";
import { secondsText } from "../words/time.ts";

export function Upcoming({ subscription, zoneSwitch }: { subscription: Subscription; zoneSwitch: VNode }): VNode {
  const { client } = useSession();
  const { nextRunAt, state, pacing, maxRuns, jitterSeconds } = subscription;
  const request = previewRequest(subscription);
  const { value, error } = useLoad(async (options) => request && client.preview(request, options), request);
  const ticks = (request && !error && value) || { next: nextRunAt ? [nextRunAt] : [], notes: [] };
  const remarks = [
    `Times are in ${useContext(ZoneContext)}.`,
    pacing && "Each run may pick the tick after it.",
    jitterSeconds > 0 && `Each is sent up to ${secondsText(jitterSeconds)} later.`,
    maxRuns && `They stop after ${counted(maxRuns, "run")} in all.`,
  ];
  return (
    <Card title="Upcoming" aside={zoneSwitch}>
      <div class="padded stack tight">
        {nextRunAt ? (
          <Ticks {...ticks} />
        ) : (
          <p>{state === "paused" ? "None while it is paused." : "No ticks are left."}</p>
        )}
        <p class="muted small">{remarks.filter(Boolean).join(" ")}</p>
      </div>
    </Card>
  );
}

/** Asks for the ticks from the next one on. null where only the next one is known. */
function previewRequest(subscription: Subscription): PreviewRequest | null {
  const { cron, everySeconds, timezone, dst, startAt, endAt, exclude, nextRunAt, pacing, maxRuns } = subscription;
  if (!nextRunAt || pacing || subscription.at) return null;
  return {
    ...{ cron, everySeconds, timezone, dst, endAt, exclude },
    // An interval may be counted from a moment that only the server knows. Its next tick serves as well.
    startAt: everySeconds ? nextRunAt : startAt,
    after: new Date(Date.parse(nextRunAt) - 1).toISOString(),
    count: Math.min(5, maxRuns ?? 5),
  };
}
