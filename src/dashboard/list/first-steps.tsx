import type { VNode } from "preact";
import { Link } from "../shell/navigation.tsx";
import { useSession } from "../shell/session.ts";
import { Icon } from "../ui/icon.tsx";
import { TextBlock } from "../ui/layout.tsx";

/** Takes the place of an empty list. */
export function FirstSteps(): VNode {
  const { canWrite, overview } = useSession();
  const request = [
    `curl -X PUT ${location.origin}/v1/agents/${overview.caller.agent ?? "digest"}/subscriptions/morning`,
    `  -H "Authorization: Bearer $BELFRY_TOKEN"`,
    `  -d '{"cron": "30 8 * * 1-5", "target": {"url": "https://example.com/hook"}}'`,
  ];
  return (
    <div class="card empty first-steps">
      <span class="emblem">
        <Icon name="clock" />
      </span>
      <h2>{canWrite ? "Schedule your first run" : "Nothing to see yet"}</h2>
      <p class="muted">
        A subscription is a schedule and a target. Belfry calls the target at each tick, and follows the run to its end.
      </p>
      {canWrite && (
        <Link to={{ page: "new" }} class="button primary">
          Build a schedule
        </Link>
      )}
      <TextBlock title={canWrite ? "Or from a terminal" : "With a key that may write, this adds one"}>
        {request.join(" \\\n")}
      </TextBlock>
    </div>
  );
}
