import type { VNode } from "preact";
import type { FinalStatus, RunStatus } from "../../contract/run.ts";
import type { Health, SubscriptionState } from "../../contract/subscription.ts";
import { STATUSES, type Tone } from "../words/runs.ts";
import { Icon, type IconName } from "./icon.tsx";

const STATUS_ICONS: Record<RunStatus, IconName> = {
  queued: "clock",
  running: "spinner",
  waiting: "clock",
  interrupted: "retry",
  completed: "check",
  failed: "cross",
  cancelled: "stop",
  skipped: "skip",
  missed: "alert",
};

const HEALTHS: Record<Health, MarkProps> = {
  ok: { tone: "good", icon: "check", label: "Healthy" },
  failing: { tone: "bad", icon: "cross", label: "Failing" },
  unknown: { tone: "neutral", icon: "dash", label: "Unknown" },
};

const STRIP_LENGTH = 12;

interface MarkProps {
  tone: Tone;
  icon: IconName;
  label: string;
}

/** An icon and a word, so that nothing rests on colour alone. */
function Mark({ tone, icon, label }: MarkProps): VNode {
  return (
    <span class="mark" data-tone={tone}>
      <Icon name={icon} />
      {label}
    </span>
  );
}

export function StatusMark({ status }: { status: RunStatus }): VNode {
  return <Mark icon={STATUS_ICONS[status]} {...STATUSES[status]} />;
}

export function HealthMark({ health }: { health: Health }): VNode {
  return <Mark {...HEALTHS[health]} />;
}

export function StateTag({ state }: { state: SubscriptionState }): VNode {
  return (
    <span class="tag" data-tone={state === "paused" ? "warning" : undefined}>
      {{ active: "Active", paused: "Paused", finished: "Finished" }[state]}
    </span>
  );
}

/** The latest outcomes, oldest first. They differ in height as well as in colour. */
export function OutcomeStrip({ recent }: { recent: FinalStatus[] }): VNode {
  const shown = recent.slice(-STRIP_LENGTH);
  const tally = [...Map.groupBy(shown, (status) => status)].map(([status, all]) => `${all.length} ${status}`);
  const label = `Recent runs: ${tally.join(", ") || "none"}`;
  return (
    <span class="strip" role="img" aria-label={label} title={label}>
      {Array.from({ length: STRIP_LENGTH }, (_, slot) => {
        const status = shown[slot - STRIP_LENGTH + shown.length];
        return <i key={slot} data-tone={status && STATUSES[status].tone} />;
      })}
    </span>
  );
}
