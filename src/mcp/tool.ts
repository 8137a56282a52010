import type { StandardSchemaWithJSON, ToolAnnotations } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Client } from "../client/client.ts";
import { unwrap } from "../client/errors.ts";
import type { Caller } from "../contract/api.ts";
import { parse } from "../contract/parse.ts";
import { ROUTES, type RouteName } from "../contract/routes.ts";
import { agentName, subscriptionId } from "../contract/schemas/values.ts";

export interface Session {
  belfry: Client;
  caller: Caller;
  now(): number;
}

type Shape = Record<string, z.ZodType>;

export interface Tool<Input extends Shape = Shape> {
  /** The route that does the work. Its access decides who is offered the tool. */
  route: RouteName;
  description: string;
  input: Input;
  /** Further arguments, whose values the API checks, since their rules depend on the key and on what is stored. */
  settings?: Shape;
  /** It can undo or overwrite something. */
  isDestructive?: boolean;
  run(args: z.output<z.ZodObject<Input>>, session: Session): Promise<object>;
}

/** The arguments that name a subscription. */
export const NAME = {
  agent: agentName.describe("The name that groups subscriptions. It needs no creating."),
  id: subscriptionId.describe("The subscription's id."),
};

/** Infers the arguments of `run` from `input`. */
export function tool<Input extends Shape>(definition: Tool<Input>): Tool {
  return definition;
}

export function isOffered({ route }: Tool, { access, minIntervalSeconds }: Caller): boolean {
  if (route === "backfill" && minIntervalSeconds) return false;
  return access !== "read" || ROUTES[route].access === "read";
}

export function annotationsOf({ route, isDestructive = false }: Tool): ToolAnnotations {
  return ROUTES[route].access === "read" ? { readOnlyHint: true } : { destructiveHint: isDestructive };
}

/** Shows the arguments that this caller has a use for. It lets all through, since `checkArguments` explains better. */
export function inputSchemaOf({ input, settings }: Tool, caller: Caller): StandardSchemaWithJSON {
  const describe = (): Record<string, unknown> => {
    const settled = [...(caller.agent ? ["agent"] : []), ...(caller.target ? ["target", "gate", "notify"] : [])];
    const shown = Object.entries({ ...input, ...settings }).filter(([field]) => !settled.includes(field));
    return z.toJSONSchema(z.strictObject(Object.fromEntries(shown)), { io: "input", override: dropNoise });
  };
  const jsonSchema = { input: describe, output: describe };
  return { "~standard": { version: 1, vendor: "belfry", validate: (value) => ({ value }), jsonSchema } };
}

/** A model pays for each token of a schema in every turn. It meets these bounds rarely, and an error then names them. */
function dropNoise({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  for (const keyword of ["maximum", "maxLength", "maxItems", "pattern"]) delete jsonSchema[keyword];
}

/** Throws the error that the API gives for a body of this shape. */
export function checkArguments(
  { input, settings = {} }: Tool,
  caller: Caller,
  given: unknown,
): Record<string, unknown> {
  const passedOn = Object.fromEntries(Object.keys(settings).map((field) => [field, z.unknown().optional()]));
  const scope = "agent" in input && caller.agent !== null && { agent: agentName.default(caller.agent) };
  return unwrap(parse(z.strictObject({ ...input, ...passedOn, ...scope }), given));
}
