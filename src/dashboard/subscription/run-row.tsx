import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Run } from "../../contract/run.ts";

import type { SubscriptionRoute } from "../shell/routes.ts";
import { Icon } from "../ui/icon.tsx";
import { StatusMark } from "../ui/status.tsx";
import { Time, useNow } from "../ui/time.tsx";
import { usageText } from "../words/numbers.ts";
import { CAUSES, delayMs, explainRun } from "../words/runs.ts";
import { durationText } from "../words/time.ts";
import { RunDetail, type RunDetailProps } from "./run-detail.tsx";

export function RunRow({ route, ...detail }: RunDetailProps & { route: SubscriptionRoute }): VNode {
  const { run } = detail;
  const [isOpen, setOpen] = useState(false);
  const toggle = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (route.run !== run.id) return;
    setOpen(true);
    toggle.current?.focus({ preventScroll: true });
    // Once it has opened, since until then the page may be too short to scroll that far.
    requestAnimationFrame(() => toggle.current?.parentElement?.scrollIntoView({ block: "nearest" }));
  }, [route]);

  const delay = delayMs(run);
  return (
    <li>
      <button ref={toggle} type="button" class="run" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <StatusMark status={run.status} />
        <Time at={run.scheduledAt} />
        <span class="run-note">
          {run.cause !== "schedule" && <span class="tag">{CAUSES[run.cause]}</span>}
          <Note run={run} />
        </span>
        <span class="run-delay muted">{delay !== null && `+${durationText(delay)}`}</span>
        <span class="run-duration">{run.durationMs !== null && durationText(run.durationMs)}</span>
        <Icon name="right" />
      </button>
      {isOpen && <RunDetail {...detail} />}
    </li>
  );
}

function Note({ run }: { run: Run }): VNode {
  return <span class="muted truncate">{explainRun(run, useNow()) || (run.usage && usageText(run.usage))}</span>;
}
