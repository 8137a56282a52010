import { unwrap } from "../client/errors.ts";
import type { Preview } from "../contract/api.ts";
import { parse } from "../contract/parse.ts";
import { preview } from "../contract/preview.ts";
import { BODIES } from "../contract/schemas/requests.ts";
import type { Session } from "./session.ts";
import { say } from "./terminal/output.ts";
import { type Cell, sayTable } from "./terminal/table.ts";
import { localTime, localZone, relative } from "./terminal/time.ts";

export function next(session: Session, request: Record<string, unknown>): void {
  session.answer(unwrap(preview(unwrap(parse(BODIES.preview, request)), Date.now())), sayPreview);
}

function sayPreview({ summary, timezone, next: ticks, notes }: Preview): void {
  say(`${summary}\n`);
  if (ticks.length === 0) return say("No ticks are left.");
  const zones = [...new Set([timezone, localZone()])];
  const rows = ticks.map((tick): Cell[] => [
    ...zones.map(
      (timeZone) =>
        `${new Date(tick).toLocaleString("en", { weekday: "short", timeZone })} ${localTime(tick, timeZone)}`,
    ),
    relative(tick),
    { text: notes.find(({ at }) => at === tick)?.note ?? "", color: "yellow" },
  ]);
  sayTable([zones.map((text) => ({ text, color: "dim" })), ...rows]);
}
