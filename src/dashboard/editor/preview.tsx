import type { VNode } from "preact";
import { hasCode, messageOf } from "../../client/errors.ts";
import type { Preview } from "../../contract/api.ts";
import type { Loaded } from "../shell/use-load.ts";
import { Card } from "../ui/layout.tsx";
import { Ticks } from "../ui/ticks.tsx";
import { ZoneContext } from "../ui/time.tsx";
import { knownZone } from "../words/zones.ts";

export function PreviewCard({ preview }: { preview: Loaded<Preview | null> }): VNode {
  const { value, error, isPending } = preview;
  const zone = knownZone(value?.timezone ?? "UTC");
  const excuse =
    error && !hasCode(error, "invalid_request") ? messageOf(error) : "The ticks show here once the schedule is whole.";
  return (
    <Card title="Preview" class="preview">
      <div class="padded stack tight" aria-busy={isPending}>
        <p class={value && !error ? "preview-summary" : "muted"} aria-live="polite">
          {value && !error ? value.summary : excuse}
        </p>
        {value && !error && (
          <ZoneContext.Provider value={zone}>
            <Ticks {...value} />
            <p class="muted small">{value.next.length > 0 ? `Times are in ${zone}.` : "No tick lies in the future."}</p>
          </ZoneContext.Provider>
        )}
      </div>
    </Card>
  );
}
