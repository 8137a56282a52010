import type { VNode } from "preact";
import type { Preview } from "../../contract/api.ts";
import { Relative, Time } from "./time.tsx";

/** Ticks to come, each with its note if a clock change touches it. */
export function Ticks({ next, notes }: Pick<Preview, "next" | "notes">): VNode {
  return (
    <ol class="ticks" aria-label="Next ticks">
      {next.map((tick) => (
        <li key={tick} class="tick">
          <Time at={tick} />
          <span class="muted">
            <Relative at={tick} isDue />
          </span>
          <p class="tick-note">{notes.find(({ at }) => at === tick)?.note}</p>
        </li>
      ))}
    </ol>
  );
}
