import type { Timing } from "../../contract/definition.ts";
import { wallText } from "../words/zones.ts";

export const UNIT_SECONDS = { seconds: 1, minutes: 60, hours: 3600, days: 86_400 };

export type Unit = keyof typeof UNIT_SECONDS;
export type Mode = "interval" | "daily" | "weekly" | "monthly" | "once" | "custom";

/** The builder's controls and the cron text. Those of the other modes are kept, so that switching loses nothing. */
export interface Plan {
  mode: Mode;
  every: string;
  unit: Unit;
  /** `08:30`. An interval of hours uses its minutes. */
  time: string;
  /** 0 is Sunday. */
  weekdays: number[];
  /** `1` to `31`, or `L` for the last. */
  monthDay: string;
  /** A local date and time, for `once`. */
  at: string;
  /** Empty where no expression says the same: for `once`, an uneven interval, or controls that are incomplete. */
  cron: string;
}

export const FIRST_PLAN: Plan = {
  mode: "daily",
  every: "15",
  unit: "minutes",
  time: "08:30",
  weekdays: [1],
  monthDay: "1",
  at: "",
  cron: "30 8 * * *",
};

const DAY_NAMES = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

export function planOf({ cron, everySeconds, at }: Timing, zone: string): Plan {
  if (cron !== null) return withCron(FIRST_PLAN, cron);
  if (at !== null) return withControls(FIRST_PLAN, { mode: "once", at: wallText(at, zone) });
  const seconds = everySeconds ?? 1;
  const units = Object.keys(UNIT_SECONDS) as Unit[];
  const unit = units.findLast((candidate) => seconds % UNIT_SECONDS[candidate] === 0) ?? "seconds";
  return { ...FIRST_PLAN, mode: "interval", every: String(seconds / UNIT_SECONDS[unit]), unit, cron: "" };
}

/** After a control was changed: the text follows. */
export function withControls(plan: Plan, change: Partial<Plan>): Plan {
  const changed = { ...plan, ...change };
  return { ...changed, cron: cronOf(changed) };
}

/** After the text was changed: the controls follow, if they can say the same. The text stays as it was typed. */
export function withCron(plan: Plan, cron: string): Plan {
  return { ...plan, ...(controlsOf(cron) ?? { mode: "custom" }), cron };
}

function cronOf(plan: Plan): string {
  if (plan.mode === "custom") return plan.cron;
  const [hour, minute] = plan.time ? plan.time.split(":").map(Number) : [];
  if (plan.mode === "interval") return intervalCron(Number(plan.every), plan.unit, minute ?? 0);
  if (plan.mode === "once" || hour === undefined) return "";
  if (plan.mode === "daily") return `${minute} ${hour} * * *`;
  if (plan.mode === "monthly") return `${minute} ${hour} ${plan.monthDay} * *`;
  const days = plan.weekdays.toSorted().join(",");
  return days && `${minute} ${hour} * * ${days === "1,2,3,4,5" ? "1-5" : days}`;
}

/** A step starts afresh each hour or day, so it is an even interval only if it divides that. */
function intervalCron(every: number, unit: Unit, minute: number): string {
  const divides = (whole: number): boolean =>
    Number.isInteger(every) && every > 0 && every < whole && whole % every === 0;
  const step = every === 1 ? "*" : `*/${every}`;
  if (unit === "minutes" && divides(60)) return `${step} * * * *`;
  if (unit === "hours" && divides(24)) return `${minute} ${step} * * *`;
  return "";
}

function controlsOf(cron: string): Partial<Plan> | null {
  const fields = cron.trim().toLowerCase().split(/\s+/);
  const [minute = "", hour = "", day = "", month, weekday = ""] = fields;
  if (fields.length !== 5 || month !== "*") return null;
  const isEveryDay = day === "*" && weekday === "*";
  const interval = (field: string, unit: Unit): Partial<Plan> | null => {
    const every = field === "*" ? "1" : /^\*\/(\d+)$/.exec(field)?.[1];
    return isEveryDay && every && intervalCron(Number(every), unit, 0) ? { mode: "interval", every, unit } : null;
  };
  if (!isBetween(minute, 0, 59)) return hour === "*" ? interval(minute, "minutes") : null;

  const timeAt = (hours: string): string => `${hours.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (!isBetween(hour, 0, 23)) {
    const hourly = interval(hour, "hours");
    return hourly && { ...hourly, time: timeAt("8") };
  }
  const time = timeAt(hour);
  if (isEveryDay) return { mode: "daily", time };
  if (weekday === "*" && day === "l") return { mode: "monthly", time, monthDay: "L" };
  if (weekday === "*") return isBetween(day, 1, 31) ? { mode: "monthly", time, monthDay: String(Number(day)) } : null;
  const weekdays = day === "*" ? weekdaysOf(weekday) : null;
  return weekdays && { mode: "weekly", time, weekdays };
}

function isBetween(field: string, least: number, most: number): boolean {
  return /^\d\d?$/.test(field) && Number(field) >= least && Number(field) <= most;
}

function weekdaysOf(field: string): number[] | null {
  const days = new Set<number>();
  for (const part of field.replace(/[a-z]+/g, (name) => String(DAY_NAMES.indexOf(name))).split(",")) {
    const [, first, last = first] = /^([0-7])(?:-([0-7]))?$/.exec(part) ?? [];
    if (first === undefined || Number(last) < Number(first)) return null;
    for (let day = Number(first); day <= Number(last); day++) days.add(day % 7);
  }
  return [...days].sort();
}

/** The same schedule seven minutes later, if it fires only on the hour. Otherwise null. */
export function offTheHour(cron: string): string | null {
  const text = cron.trim().toLowerCase();
  if (text === "@hourly") return "7 * * * *";
  if (text === "@daily" || text === "@midnight") return "7 0 * * *";
  return /^00?(\s+\S+){4}$/.test(text) ? cron.trim().replace(/^00?/, "7") : null;
}
