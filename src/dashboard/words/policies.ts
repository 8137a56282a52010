import type { Budget, CatchUpPolicy, DstRule, OverlapPolicy, TargetType } from "../../contract/definition.ts";
import { usageText } from "./numbers.ts";

/** One value of a setting: its name, and what follows from it. */
export interface Choice {
  label: string;
  consequence: string;
}

export const TARGETS: Record<TargetType, Choice> = {
  webhook: { label: "Webhook", consequence: "A signed POST. Any 2xx answer completes the run." },
  engine: { label: "Engine", consequence: "A signed POST. The run stays open until the engine reports its end." },
  a2a: { label: "A2A", consequence: "A message to an A2A agent, whose task is followed to its end." },
  langgraph: { label: "LangGraph", consequence: "A run on a LangGraph server, which is followed to its end." },
};

export const OVERLAPS: Record<OverlapPolicy, Choice> = {
  skip: { label: "Skip", consequence: "A tick is skipped while an earlier run is active." },
  "queue-one": { label: "Queue one", consequence: "One tick waits for the active run, and further ones are skipped." },
  "queue-all": { label: "Queue all", consequence: "Every tick waits for its turn, so a slow target builds a backlog." },
  replace: { label: "Replace", consequence: "A tick cancels the active run and takes its place." },
  allow: { label: "Allow", consequence: "Runs go side by side, however many are active." },
};

export const CATCH_UPS: Record<CatchUpPolicy, Choice> = {
  run_once: { label: "Run the latest", consequence: "After an outage, only the latest missed tick is run." },
  all: { label: "Run them all", consequence: "After an outage, the missed ticks are run, oldest first." },
  skip: { label: "Run none", consequence: "After an outage, missed ticks are recorded and not run." },
};

export const CLOCK_CHANGES: Record<DstRule, Choice> = {
  once: { label: "Fire once", consequence: "A local time that the clocks skip or repeat still fires exactly once." },
  "wall-clock": { label: "Follow the clock", consequence: "A skipped local time never fires; a repeated one, twice." },
};

export function budgetText({ per, ...amounts }: Budget): string {
  return `${usageText(amounts)} a ${per}`;
}
