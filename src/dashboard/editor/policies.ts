import { DEFAULT_CATCH_UP, type DefinitionInput, defaultTimeoutSeconds } from "../../contract/definition.ts";
import { counted } from "../words/numbers.ts";
import { budgetText, CATCH_UPS, type Choice, CLOCK_CHANGES, OVERLAPS } from "../words/policies.ts";
import { secondsText } from "../words/time.ts";
import { type FieldName, NO_TIMEOUT } from "./form.ts";

export interface FieldSpec {
  name: FieldName;
  label: string;
  hint?: string;
  placeholder?: string;
  choices?: Record<string, Pick<Choice, "label">>;
}

/** A fold of the editor: its fields, and one line on what their present values lead to. */
export interface Policy {
  title: string;
  fields: FieldSpec[];
  consequence(definition: DefinitionInput): string;
}

export const POLICIES: Policy[] = [
  {
    title: "Overlap",
    fields: [{ name: "overlap", label: "While a run is active", choices: OVERLAPS }],
    consequence: ({ overlap = "skip" }) => OVERLAPS[overlap].consequence,
  },
  {
    title: "Missed ticks",
    fields: [
      { name: "catchUp.policy", label: "After an outage", choices: CATCH_UPS },
      {
        name: "catchUp.windowSeconds",
        label: "Window",
        hint: "Nothing older is sent.",
        placeholder: secondsText(DEFAULT_CATCH_UP.windowSeconds),
      },
      {
        name: "catchUp.graceSeconds",
        label: "Grace",
        hint: "A tick is still on time for this long.",
        placeholder: secondsText(DEFAULT_CATCH_UP.graceSeconds),
      },
      {
        name: "catchUp.limit",
        label: "Most ticks to catch up",
        hint: "When all are run, only this many of the newest.",
        placeholder: String(DEFAULT_CATCH_UP.limit),
      },
    ],
    consequence: ({ catchUp }) =>
      CATCH_UPS[(typeof catchUp === "object" ? catchUp.policy : catchUp) ?? DEFAULT_CATCH_UP.policy].consequence,
  },
  {
    title: "Failures",
    fields: [
      { name: "retry.maxAttempts", label: "Attempts", hint: "In all, when the target answers 5xx.", placeholder: "3" },
      { name: "pauseAfterFailures", label: "Pause after", hint: "Failed runs in a row.", placeholder: "Never" },
    ],
    consequence: ({ retry, pauseAfterFailures: limit }) =>
      `A server error gets ${counted(retry?.maxAttempts ?? 3, "attempt")}. ${
        limit ? `It pauses after ${counted(limit, "failed run")} in a row.` : "Failed runs never pause it."
      }`,
  },
  {
    title: "Timeouts",
    fields: [
      { name: "timeoutSeconds", label: "Timeout", hint: `Such as 90s or 2h. "${NO_TIMEOUT}" suits all but a webhook.` },
      {
        name: "waitingTimeoutSeconds",
        label: "Longest wait",
        hint: "For an approval or input.",
        placeholder: "No end",
      },
    ],
    consequence: ({ target, timeoutSeconds = defaultTimeoutSeconds(target?.type ?? "webhook") }) =>
      timeoutSeconds === null
        ? "A run may take any time."
        : `A run fails if it takes over ${secondsText(timeoutSeconds)}.`,
  },
  {
    title: "Alerts",
    fields: [{ name: "notify.url", label: "Alert URL", hint: "A Slack incoming webhook works as it is." }],
    consequence: ({ notify }) =>
      `Failures and recoveries are posted to ${notify ? "its own URL" : "the deployment's NOTIFY_URL, if set"}.`,
  },
  {
    title: "Budget",
    fields: [
      { name: "budget.per", label: "Period", choices: { day: { label: "Each day" }, month: { label: "Each month" } } },
      {
        name: "budget.usd",
        label: "Dollars",
        hint: "Summed from the usage that runs report.",
        placeholder: "No limit",
      },
      { name: "budget.tokens", label: "Tokens", placeholder: "No limit" },
      { name: "budget.runs", label: "Runs", placeholder: "No limit" },
    ],
    consequence: ({ budget }) =>
      budget ? `Ticks are skipped past ${budgetText(budget)}.` : "There is no limit on what it spends.",
  },
  {
    title: "Gate",
    fields: [{ name: "gate.url", label: "Gate URL", hint: 'It answers {"fire": true} or {"fire": false}.' }],
    consequence: ({ gate }) =>
      gate ? "A cheap call decides first whether a tick is worth a run." : "Every tick runs, without asking first.",
  },
  {
    title: "Pacing",
    fields: [
      { name: "pacing.minSeconds", label: "Soonest", hint: "After a run's end, such as 5m." },
      { name: "pacing.maxSeconds", label: "Latest", hint: "After a run's end, such as 6h." },
    ],
    consequence: ({ pacing }) =>
      pacing?.minSeconds && pacing.maxSeconds
        ? `A run may pick the next tick, ${secondsText(pacing.minSeconds)} to ${secondsText(pacing.maxSeconds)} ahead.`
        : "The schedule alone picks the next tick.",
  },
  {
    title: "Start and end",
    fields: [
      { name: "startAt", label: "Start", hint: "In the schedule's time zone." },
      { name: "endAt", label: "End", hint: "In the schedule's time zone." },
      { name: "maxRuns", label: "Most runs", hint: "Manual runs do not count.", placeholder: "No limit" },
    ],
    consequence: ({ startAt, endAt, maxRuns }) => {
      const ends = [endAt && "at its end time", maxRuns && `after ${counted(maxRuns, "run")}`].filter(Boolean);
      const end = ends.length > 0 ? `finishes ${ends.join(" or ")}` : "has no end";
      return `It starts ${startAt ? "at its start time" : "at once"}, and ${end}.`;
    },
  },
  {
    title: "Exclusions",
    fields: [
      {
        name: "exclude",
        label: "Dates and times to leave out",
        hint: "One a line: a date such as 2027-12-25, or an expression such as * 22-6 * * * for quiet hours.",
      },
    ],
    consequence: ({ exclude }) =>
      exclude
        ? `No tick occurs on ${counted(exclude.length, "exclusion")}.`
        : "No holidays or quiet hours are left out.",
  },
  {
    title: "Jitter",
    fields: [{ name: "jitterSeconds", label: "Longest delay", hint: "Such as 30s or 5m.", placeholder: "0s" }],
    consequence: ({ jitterSeconds: jitter }) =>
      jitter ? `Each run is sent up to ${secondsText(jitter)} after its tick.` : "Each run is sent on the instant.",
  },
  {
    title: "Concurrency",
    fields: [
      { name: "concurrencyKey", label: "Shared key", hint: "The agent's runs with this key take turns." },
      { name: "concurrencyLimit", label: "Runs at a time", placeholder: "1" },
    ],
    consequence: ({ concurrencyKey: key, concurrencyLimit = 1 }) =>
      key ? `Runs that share "${key}" go ${concurrencyLimit} at a time.` : "It never waits for another subscription.",
  },
  {
    title: "Clock changes",
    fields: [{ name: "dst", label: "When the clocks change", choices: CLOCK_CHANGES }],
    consequence: ({ dst }) => CLOCK_CHANGES[dst ?? "once"].consequence,
  },
];
