import { expect, test } from "vitest";
import { LIMITS } from "../../src/contract/limits.ts";
import { PROBLEMS } from "../../src/contract/problems.ts";
import { ROUTES } from "../../src/contract/routes.ts";
import { RUN_REASONS } from "../../src/contract/run.ts";
import { definitionInput } from "../../src/contract/schemas/definition.ts";
import { BODIES, QUERIES, SETTINGS_BODIES } from "../../src/contract/schemas/requests.ts";

const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
const code = (...texts) => texts.map((text) => `\`${text}\``).join(", ");
const number = (value) => value.toLocaleString("en");
const kib = (bytes) => `${number(bytes / 1024)} KiB`;

function inputOf(name) {
  const query = Object.keys(QUERIES[name]?.shape ?? {}).map((field) => `?${field}`);
  const body = Object.keys((SETTINGS_BODIES[name] ?? BODIES[name])?.shape ?? {});
  if (name === "report") return "a [report](engine-protocol.md#2-report)";
  return body.includes("overlap") ? "[settings](#settings)" : code(...query, ...body);
}

function routes() {
  const short = (path) => path.replace("/v1/agents/{agent}/subscriptions/{id}", "S");
  const rows = Object.entries(ROUTES).map(([name, { method, path, access, summary }]) => [
    code(`${method} ${short(path)}`),
    summary,
    inputOf(name),
    access === "report" ? "the run's, or write" : access,
  ]);
  return table(["Route", "Does", "Takes", "Token"], rows);
}

const page = `# API reference

<!-- Generated from src/contract. To update it: npm test -- test/docs/reference --update -->

\`GET /openapi.json\` has every shape. Send \`Authorization: Bearer <token>\`. Bodies are JSON, whatever their content
type. Times are given with an offset, and read back in UTC with milliseconds. Lists end when \`nextCursor\` is null; a
page before that may be short.

## Routes

\`S\` stands for \`/v1/agents/{agent}/subscriptions/{id}\`, with the id URL-encoded.

${routes()}

## Settings

[Schedules](schedules.md) and [subscriptions](subscriptions.md) explain them. Unknown fields are refused.

${table(
  ["Field", "Meaning"],
  Object.entries(definitionInput.shape).map(([field, { description }]) => [code(field), description]),
)}

## Run reasons

${table(
  ["`reason`", "Meaning"],
  Object.entries(RUN_REASONS).map(([reason, meaning]) => [code(reason), meaning]),
)}

## Errors

An error is an RFC 9457 problem with a stable \`code\`, a \`detail\`, and \`errors: [{field, message}]\`. A refused request
changes nothing.

${table(
  ["`code`", "Status", "Meaning"],
  Object.entries(PROBLEMS).map(([name, [status, title]]) => [code(name), status, title]),
)}

## Limits

${table(
  ["What", "At most"],
  [
    ["An agent's name", `${LIMITS.agentLength} of \`A-Za-z0-9._-\`, starting with a letter or digit`],
    ["A subscription's id", `${LIMITS.idLength} characters, none a control character`],
    ["An expression", `${number(LIMITS.expressionLength)} characters`],
    ["Exclusions", `${LIMITS.exclusions}, of which ${LIMITS.excludedExpressions} expressions`],
    ["A target's headers", `${LIMITS.headers}, of ${kib(LIMITS.headerBytes)} in all`],
    ["A payload", `${kib(LIMITS.payloadBytes)}, nested ${LIMITS.nesting} deep`],
    ["A result", kib(LIMITS.resultBytes)],
    ["A run's log", `${LIMITS.logLines} lines or ${kib(LIMITS.logBytes)}`],
    ["A request", kib(LIMITS.requestBytes)],
    ["A declaration", `${LIMITS.declarationSize} subscriptions; an agent may have any number`],
    ["Active runs in a subscription", `${LIMITS.activeRuns}; further ticks are recorded as skipped`],
    ["`catchUp.limit`", LIMITS.catchUpTicks],
    ["`retry.maxAttempts`", LIMITS.maxAttempts],
    ["`concurrencyLimit`", number(LIMITS.concurrency)],
    ["A backfill", `${number(LIMITS.backfillTicks)} ticks`],
    ["A webhook's `timeoutSeconds`", LIMITS.requestSeconds],
    ["`?wait`", `${LIMITS.waitSeconds} seconds`],
    ["`?limit`", LIMITS.pageSize],
    ["History", `${LIMITS.historyDays} days`],
    ["A given time", `the year ${LIMITS.lastYear}`],
  ],
)}
`;

test("the API reference is what the contract says", async () => {
  await expect(page).toMatchFileSnapshot("../../docs/api.md");
});
