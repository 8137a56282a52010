import { type Command, Option } from "commander";
import { CATCH_UP_POLICIES, DST_RULES, OVERLAP_POLICIES, TARGET_TYPES } from "../contract/definition.ts";
import type { FieldError } from "../contract/problems.ts";
import { toCount, toHeaders, toJson, toList, toNumber, toSeconds } from "./arguments.ts";

type Reader = (text: string, earlier: never) => unknown;

/** A flag, the field of the definition that it sets, its help, and how its value is read or what it may be. */
type Flag = [flags: string, field: string, help: string, value?: Reader | readonly string[]];

export const TIMING_FLAGS: Flag[] = [
  ["--every <duration>", "everySeconds", "an interval, such as 90s or 1h30m", toSeconds],
  ["--at <time>", "at", "one single tick, such as 2027-01-04T08:00:00+01:00"],
  ["-z, --timezone <zone>", "timezone", "an IANA zone such as Europe/Paris (default: UTC)"],
  ["--dst <rule>", "dst", "what a clock change does to a local time", DST_RULES],
  ["--start-at <time>", "startAt", "no tick before this time"],
  ["--end-at <time>", "endAt", "no tick after this time"],
  ["--exclude <date or expression>", "exclude", "no tick then; can be repeated", toList],
];

export const TARGET_FLAGS: Flag[] = [
  ["--target <url>", "target.url", "where runs are sent"],
  ["--type <type>", "target.type", "the target's protocol (default: webhook)", TARGET_TYPES],
  ["-H, --header <header>", "target.headers", '"Name: value", sent to the target; can be repeated', toHeaders],
  ["--assistant <id>", "target.assistantId", "for langgraph: the graph's name or the assistant's id"],
];

export const DEFINITION_FLAGS: Record<string, Flag[]> = {
  "Schedule:": [
    ["--cron <expression>", "cron", 'such as "0 8 * * 1-5"'],
    ...TIMING_FLAGS,
    ["--jitter <duration>", "jitterSeconds", "delay each send by up to this long", toSeconds],
    ["--max-runs <count>", "maxRuns", "finish after this many scheduled runs", toCount],
    ["--enabled <boolean>", "enabled", "false leaves the firing to `belfry run`", toBoolean],
  ],
  "Target:": [
    ...TARGET_FLAGS,
    ["--payload <json>", "payload", "JSON, or @file", toJson],
    ["--objective <label>", "objective", "for routing several subscriptions into one pipeline"],
    ["--name <text>", "name", "a name for people"],
    ["--description <text>", "description", "what the subscription is for"],
  ],
  "Policies:": [
    ["--overlap <policy>", "overlap", "what a tick does while a run is active", OVERLAP_POLICIES],
    ["--concurrency-key <key>", "concurrencyKey", "an agent's runs that share a key take turns"],
    ["--concurrency-limit <count>", "concurrencyLimit", "how many of those run at a time", toCount],
    ["--catch-up <policy>", "catchUp.policy", "what becomes of ticks that were not sent on time", CATCH_UP_POLICIES],
    ["--catch-up-window <duration>", "catchUp.windowSeconds", "nothing older is sent", toSeconds],
    ["--catch-up-limit <count>", "catchUp.limit", "how many ticks `all` keeps", toCount],
    ["--grace <duration>", "catchUp.graceSeconds", "how long a tick is on time", toSeconds],
    ["--max-attempts <count>", "retry.maxAttempts", "how many 5xx answers end a run", toCount],
    ["--timeout <duration>", "timeoutSeconds", 'how long a run may take, or "none"', toTimeout],
    ["--waiting-timeout <duration>", "waitingTimeoutSeconds", "how long it may wait for a person", toSeconds],
    ["--pause-after-failures <count>", "pauseAfterFailures", "pause after this many in a row", toCount],
    ["--notify <url>", "notify.url", "where alerts go"],
  ],
  "Spending:": [
    ["--gate <url>", "gate.url", "asked before each scheduled run whether it is worth starting"],
    ["--budget-per <period>", "budget.per", "the budget's period", ["day", "month"]],
    ["--budget-runs <count>", "budget.runs", "skip ticks after this many runs", toCount],
    ["--budget-tokens <count>", "budget.tokens", "skip ticks after this many tokens", toCount],
    ["--budget-usd <amount>", "budget.usd", "skip ticks after this many dollars", toNumber],
    ["--pace-min <duration>", "pacing.minSeconds", "the soonest that a run may set the next tick", toSeconds],
    ["--pace-max <duration>", "pacing.maxSeconds", "the latest that it may set it", toSeconds],
  ],
};

/** Adds the flags to a command. The object that it returns fills up with their fields as they are parsed. */
export function addFlags(command: Command, groups: Record<string, Flag[]>): Record<string, unknown> {
  const settings: Record<string, unknown> = {};
  for (const [heading, flags] of Object.entries(groups)) {
    for (const [names, field, help, value] of flags) {
      const option = new Option(names, help).helpGroup(heading);
      if (Array.isArray(value)) option.choices(value);
      const read = (typeof value === "function" ? value : option.parseArg) as Reader | undefined;
      command.addOption(
        option.argParser((text, earlier) => setField(settings, field, read ? read(text, earlier as never) : text)),
      );
    }
  }
  return settings;
}

/** Belfry's errors name the API's fields, which here go by their flags. */
export function inFlagTerms({ field, message }: FieldError, command: Command): FieldError {
  const flagOf = (name: string): string | undefined => {
    const flag = Object.values(DEFINITION_FLAGS)
      .flat()
      .find(([, sets]) => sets === name);
    return command.options.find(({ flags }) => flags === flag?.[0])?.long;
  };
  return {
    field: flagOf(field) ?? field,
    message: message.replace(/\b(everySeconds|startAt|endAt)\b:?/g, (match, name) => flagOf(name) ?? match),
  };
}

/** Sets a dotted field such as `target.url`, and gives the value. */
export function setField(settings: Record<string, unknown>, field: string, value: unknown): unknown {
  const [key = "", ...rest] = field.split(".");
  if (rest.length === 0) settings[key] = value;
  else {
    settings[key] = { ...(settings[key] as object) };
    setField(settings[key] as Record<string, unknown>, rest.join("."), value);
  }
  return value;
}

function toTimeout(text: string): number | null {
  return text === "none" ? null : toSeconds(text);
}

/** Anything else goes to Belfry as it is, which refuses it and says why. */
function toBoolean(text: string): unknown {
  return text === "true" || (text === "false" ? false : text);
}
