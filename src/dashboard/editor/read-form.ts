import type { PreviewRequest } from "../../contract/api.ts";
import { type DefinitionInput, defaultTimeoutSeconds, type TargetType } from "../../contract/definition.ts";
import { readSeconds } from "../../contract/duration.ts";
import type { FieldError } from "../../contract/problems.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { secondsText } from "../words/time.ts";
import { instantOf, knownZone } from "../words/zones.ts";
import { FIELD_NAMES, FIELDS, type FieldName, type Form, NO_TIMEOUT, valueAt } from "./form.ts";
import { type Plan, UNIT_SECONDS } from "./plan.ts";

const TIMING_FIELDS = ["cron", "everySeconds", "at", "timezone", "dst", "startAt", "endAt", "exclude"] as const;

export interface Reading {
  definition: DefinitionInput;
  /** Text that cannot be turned into a value. Whether a value is allowed is for the server to say. */
  errors: FieldError[];
}

type Read = { value: unknown } | { problem: string };

/** The definition that a form stands for. An empty field is left out, and so gets its default. */
export function readForm(form: Form, stored?: Subscription): Reading {
  const definition: Record<string, unknown> = { enabled: stored?.enabled };
  const errors: FieldError[] = [];
  const zone = knownZone(form.timezone.trim());
  const put = (field: string, read: Read): void => {
    const [key = field, inner] = field.split(".");
    if ("problem" in read) errors.push({ field, message: read.problem });
    else definition[key] = inner ? { ...(definition[key] as object), [inner]: read.value } : read.value;
  };

  for (const name of FIELD_NAMES) {
    if (isInUse(form, name)) put(name, readField(name, form[name].trim(), zone, valueAt(stored, name)));
  }
  put(...readPlan(form.plan, zone, stored));
  put("target.headers", readHeaders(form.headers, stored?.target.headers ?? {}));
  if (!form["target.url"].trim()) put("target.url", { problem: "Give the URL that runs are sent to." });
  return { definition, errors };
}

function isInUse(form: Form, name: FieldName): boolean {
  if (name === "agent" || name === "id" || !form[name].trim()) return false;
  if (name === "target.assistantId") return form["target.type"] === "langgraph";
  if (name === "budget.per") return Boolean((form["budget.runs"] + form["budget.tokens"] + form["budget.usd"]).trim());
  return true;
}

function readField(name: FieldName, text: string, zone: string, original: unknown): Read {
  switch (FIELDS[name]) {
    case "text":
      return { value: typeof original === "string" && original.trim() === text ? original : text };
    case "lines":
      return { value: text.split(/\s*\n\s*/) };
    case "time":
      return orProblem(instantOf(text, zone, original as string | null), "Pick a date and a time.");
    case "number":
      return orProblem(readNumber(text), `"${text}" is not a number. Write it like 1500 or 2.5.`);
    case "seconds":
      if (name === "timeoutSeconds" && text.toLowerCase() === NO_TIMEOUT) return { value: null };
      return orProblem(readSeconds(text), `"${text}" is not a length of time. Write it like 90s, 5m or 1h 30m.`);
    case "json":
      try {
        return { value: JSON.parse(text) };
      } catch (error) {
        return { problem: `Must be JSON, with text in double quotes. ${(error as Error).message}` };
      }
  }
}

function orProblem(value: unknown, problem: string): Read {
  return value === null ? { problem } : { value };
}

/** A comma may only set off thousands: "2,50" read as 250 would be a hundred times the budget. */
function readNumber(text: string): number | null {
  const isNumber = /^\$?([1-9]\d{0,2}(,\d{3})+|\d+|(?=\.))(\.\d+)?$/.test(text);
  return isNumber ? Number(text.replace(/[$,]/g, "")) : null;
}

function readPlan(plan: Plan, zone: string, stored?: Subscription): [string, Read] {
  if (plan.cron.trim()) return ["cron", { value: plan.cron }];
  switch (plan.mode) {
    case "once":
      return ["at", orProblem(instantOf(plan.at, zone, stored?.at), "Pick a date and a time.")];
    case "interval": {
      const seconds = Math.round((readNumber(plan.every.trim()) ?? 0) * UNIT_SECONDS[plan.unit]);
      return ["everySeconds", orProblem(seconds || null, "Give a number above 0.")];
    }
    case "custom":
      return ["cron", { problem: "Write an expression, such as 30 8 * * 1-5." }];
    default:
      return ["cron", { problem: plan.time ? "Pick at least one day." : "Pick a time." }];
  }
}

/** A stored value shows as an empty field, so an emptied field keeps it too. */
function readHeaders(rows: Form["headers"], stored: Record<string, string>): Read {
  const headers = rows
    .map(([name, value]) => [name.trim(), value || (stored[name.trim()] ?? "")])
    .filter(([name, value]) => name || value);
  const names = headers.map(([name = ""]) => name.toLowerCase());
  if (names.includes("")) return { problem: "Each header needs a name." };
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  return repeated ? { problem: `"${repeated}" is there twice.` } : { value: Object.fromEntries(headers) };
}

/** What to ask the server's preview, or null while the schedule's own fields cannot be read. */
export function previewOf({ definition, errors }: Reading, stored?: Subscription): PreviewRequest | null {
  if (errors.some(({ field }) => TIMING_FIELDS.some((name) => name === field))) return null;
  const request: PreviewRequest = Object.fromEntries(TIMING_FIELDS.map((name) => [name, definition[name]]));
  // An unchanged interval keeps its beat, where a new one is counted from now.
  const keepsBeat = stored && request.everySeconds === stored.everySeconds && !request.startAt && !stored.startAt;
  return keepsBeat && !stored.pacing ? { ...request, startAt: stored.nextRunAt } : request;
}

/** A timeout that is only the old type's default gives way to the new type's. */
export function withTargetType(form: Form, type: TargetType): Form {
  const isDefault = form.timeoutSeconds === secondsText(defaultTimeoutSeconds(form["target.type"] as TargetType));
  return { ...form, "target.type": type, timeoutSeconds: isDefault ? "" : form.timeoutSeconds };
}

/** Where an error about a whole group is shown. */
const SHOWN_AT: Record<string, string> = {
  target: "target.url",
  gate: "gate.url",
  notify: "notify.url",
  budget: "budget.usd",
  pacing: "pacing.minSeconds",
  catchUp: "catchUp.policy",
};

/** Errors by the field that shows them. Those that belong to none are under "". */
export function placeErrors(errors: FieldError[]): Record<string, string> {
  const places = [...FIELD_NAMES, ...TIMING_FIELDS, "target.headers"];
  const placed: Record<string, string> = {};
  for (const { field, message } of errors) {
    const isUnder = (name: string): boolean => field.startsWith(`${name}.`) || field.startsWith(`${name}[`);
    const place = SHOWN_AT[field] ?? places.find((name) => field === name || isUnder(name)) ?? "";
    const part = place === "target.headers" ? field.slice(place.length + 1) : place ? "" : field;
    placed[place] = [placed[place], part && `${part}:`, message].filter(Boolean).join(" ");
  }
  return placed;
}
