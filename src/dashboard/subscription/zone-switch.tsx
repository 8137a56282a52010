import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Segmented } from "../ui/segmented.tsx";
import { knownZone, localZone } from "../words/zones.ts";

const STORAGE_KEY = "belfry.zone";

/** The zone that the page's times are written in, and the switch for it. The browser remembers the choice. */
export function useShownZone(own: string): { zone: string; zoneSwitch: VNode } {
  const [choice, setChoice] = useState(localStorage.getItem(STORAGE_KEY) ?? "own");
  const zones: Record<string, string> = { own: knownZone(own), local: localZone(), utc: "UTC" };
  const choose = (chosen: string): void => {
    localStorage.setItem(STORAGE_KEY, chosen);
    setChoice(chosen);
  };
  const options: [string, string][] = [
    ["own", "Its zone"],
    ["local", "Local"],
    ["utc", "UTC"],
  ];
  return {
    zone: zones[choice] ?? "UTC",
    zoneSwitch: <Segmented label="Show times in" value={choice} options={options} onChange={choose} />,
  };
}
