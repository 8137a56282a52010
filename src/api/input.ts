import type { HonoRequest } from "hono";
import * as z from "zod";
import { isRecord, nestsTooDeep } from "../contract/json.ts";
import { LIMITS } from "../contract/limits.ts";
import { parse } from "../contract/parse.ts";
import { ok, type Result, refuse, refuseField } from "../contract/problems.ts";
import type { RouteName } from "../contract/routes.ts";
import { BODIES, QUERIES } from "../contract/schemas/requests.ts";

type Schemas = Partial<Record<RouteName, z.ZodType>>;

const FLAGS = ["dryRun", "ifAbsent", "secrets"];
const NOTHING = z.strictObject({});
/** Room for the levels of a declaration around a payload. */
const DEEPEST_BODY = LIMITS.nesting + 4;

/** An empty value, as a form sends for a filter that is not set, counts as left out. A bare `?dryRun` means true. */
export function readQuery(name: RouteName, request: HonoRequest): Result<unknown> {
  const given = Object.entries(request.query())
    .map(([field, value]) => [field, FLAGS.includes(field) ? value || "true" : value])
    .filter(([, value]) => value !== "");
  return parse((QUERIES as Schemas)[name] ?? NOTHING, Object.fromEntries(given));
}

/** The body is JSON whatever its content type says, since curl's default is a form's. */
export async function readBody(name: RouteName, request: HonoRequest): Promise<Result<unknown>> {
  const schema = (BODIES as Schemas)[name];
  if (!schema) return ok(undefined);
  const bytes = await request.arrayBuffer();
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes).trim() || "{}");
  } catch (error) {
    if (/^[\w./\\~-]+\.json$/i.test(await request.text())) {
      return refuse("invalid_json", "The body is a file's name. To send the file with curl, write -d @file.json.");
    }
    // The parser's message quotes the body, which may hold a header's value.
    const place = /line \d+ column \d+/.exec(String(error))?.[0];
    const rule = "JSON is UTF-8, with straight double quotes around names and text, and no comment or trailing comma.";
    return refuse("invalid_json", `The body cannot be read${place ? ` at ${place}` : ""}. ${rule}`);
  }
  if (!isRecord(body)) return refuseField("", "The body must be a JSON object.");
  const tooDeep = Object.keys(body).find((field) => nestsTooDeep(body[field], DEEPEST_BODY));
  if (tooDeep) return refuseField(tooDeep.slice(0, 64), `Must nest at most ${LIMITS.nesting} levels deep.`);
  return parse(schema, body);
}
