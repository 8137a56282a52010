import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { dueText, relativeText } from "../words/time.ts";
import { localZone, timeText } from "../words/zones.ts";

const NowContext = createContext(0);

/** The zone in which times are written. */
export const ZoneContext = createContext(localZone());

/** Keeps every "5m ago" inside it true, with one timer. */
export function Clock({ children }: { children: ComponentChildren }): VNode {
  const [tick, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return <NowContext.Provider value={tick}>{children}</NowContext.Provider>;
}

/** The time, and a new render each second. */
export function useNow(): number {
  useContext(NowContext);
  return Date.now();
}

export function Time({ at }: { at: string }): VNode {
  return (
    <time dateTime={at} title={at}>
      {timeText(at, useContext(ZoneContext), Date.now())}
    </time>
  );
}

export function Relative({ at, isDue }: { at: string; isDue?: boolean }): VNode {
  const now = useNow();
  const zone = useContext(ZoneContext);
  return (
    <time dateTime={at} title={`${timeText(at, zone, now)} (${zone})`}>
      {(isDue ? dueText : relativeText)(at, now)}
    </time>
  );
}
