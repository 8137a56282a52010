import type { Listing } from "./effects.ts";
import { queueErrand } from "./errands.ts";
import type { Snapshot } from "./model.ts";
import type { Step } from "./step.ts";
import { stateOf } from "./ticks.ts";

/** Search ignores letter case and accents, in the text and in the query alike. */
export function foldForSearch(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

export function listingOf(snapshot: Snapshot): Listing {
  const { name, description, objective, cron } = snapshot.definition;
  const { agent, id, bornAt, sequence, source, health } = snapshot.state;
  const searchText = foldForSearch([agent, id, name, description, objective, cron].filter(Boolean).join("\n"));
  return { agent, id, bornAt, revision: sequence, source, state: stateOf(snapshot), health, searchText };
}

/** Tells the Directory of a change of definition, state or health. An ordinary tick changes none of them. */
export function keepListed(step: Step, before: Snapshot): void {
  const { state } = step;
  const listed = { state: stateOf(step), health: state.health };
  const isRedefined = step.definition !== before.definition || state.source !== before.state.source;
  if (!isRedefined && listed.state === state.listed.state && listed.health === state.listed.health) return;
  state.listed = listed;
  state.sequence += 1;
  queueErrand(step, "listing", { type: "list", listing: listingOf(step) });
}
