import { closest, distance } from "fastest-levenshtein";
import type { z } from "zod";
import { shorten } from "./json.ts";
import { type FieldError, ok, type Result, refuseFields } from "./problems.ts";

const MOST_ERRORS = 20;
/** Values at these paths may be credentials, so an error never repeats them. */
const SECRET_PATH = /(^|\.)(target|notify|gate)$|url$|headers/i;

/** What other schedulers call our fields, where spelling alone would not find them. */
const SYNONYMS = new Map([
  ["schedule", "cron"],
  ["expression", "cron"],
  ["tz", "timezone"],
  ["interval", "everySeconds"],
  ["url", "target.url"],
  ["headers", "target.headers"],
  ["body", "payload"],
  ["retries", "retry"],
  ["concurrencypolicy", "overlap"],
]);

/** Checks input against a schema. Each error names the field, the value and the rule. */
export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): Result<z.output<Schema>> {
  const parsed = schema.safeParse(input, { error: ruleOf, reportInput: true });
  if (parsed.success) return ok(parsed.data);
  const errors = parsed.error.issues.slice(0, MOST_ERRORS).flatMap((issue) => errorsOf(issue, []));
  return refuseFields(errors.slice(0, MOST_ERRORS));
}

function ruleOf(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      if (fieldsOf(issue).includes("url")) return 'Must be an object, such as {"url": "https://example.com/hook"}.';
      return `Must be ${TYPE_NAMES[issue.expected] ?? issue.expected}.`;
    case "invalid_value":
      return `Must be one of ${issue.values.map((value) => JSON.stringify(value)).join(", ")}.`;
    case "too_small":
      if (issue.origin === "string") return "Must not be empty.";
      return `Must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}.`;
    case "too_big":
      return `Must ${issue.origin in UNITS ? "have" : "be"} at most ${issue.maximum}${UNITS[issue.origin] ?? ""}.`;
    case "unrecognized_keys":
      // Only here is the object's shape known. errorsOf makes one error of each unknown key.
      return fieldsOf(issue).join(" ");
    default:
      return undefined;
  }
}

function fieldsOf(issue: z.core.$ZodRawIssue): string[] {
  return Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
}

const UNITS: Record<string, string> = { string: " characters", array: " entries" };
const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number, without quotes",
  int: "a whole number",
  boolean: "true or false",
  object: "an object",
  record: "an object",
  array: "a list",
};

function errorsOf(issue: z.core.$ZodIssue, parent: PropertyKey[]): FieldError[] {
  const path = [...parent, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    return issue.keys.slice(0, MOST_ERRORS).map((key) => unknownField(path, key, issue.message.split(" ")));
  }
  if (issue.code === "invalid_union") {
    const attempted = issue.errors.find((branch) => branch.some(isAboutContents)) ?? issue.errors[0];
    if (attempted) return attempted.flatMap((inner) => errorsOf(inner, path));
  }
  const field = shorten(path.join("."), 200);
  const rule = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message;
  if (issue.input === undefined) return [{ field, message: `Required. ${rule}` }];
  return [{ field, message: SECRET_PATH.test(field) ? rule : `${rule} Got ${describe(issue.input)}.` }];
}

function isAboutContents(issue: z.core.$ZodIssue): boolean {
  return issue.path.length > 0 || issue.code === "unrecognized_keys";
}

function unknownField(path: PropertyKey[], fullKey: string, known: string[]): FieldError {
  const key = shorten(fullKey, 64);
  const nearest = nearestOf(key.toLowerCase(), known);
  const hint = nearest ? `Did you mean "${nearest}"?` : `The known fields are: ${known.join(", ") || "none"}.`;
  return { field: [...path, key].join("."), message: `Unknown field ${JSON.stringify(key)}. ${hint}` };
}

function nearestOf(key: string, known: string[]): string | undefined {
  const synonym = SYNONYMS.get(key);
  if (synonym && known.includes(synonym.replace(/\..*/, ""))) return synonym;
  const lowered = known.map((name) => name.toLowerCase());
  const best = closest(key, lowered);
  if (distance(key, best) <= key.length / 2.5) return known[lowered.indexOf(best)];
  return known.find((name) => key.length >= 3 && name.toLowerCase().startsWith(key));
}

function describe(value: unknown): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (typeof value === "object" && value !== null) return "an object";
  return typeof value === "string" ? JSON.stringify(shorten(value, 60)) : String(value);
}
