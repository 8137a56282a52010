import type { TargetType } from "../../contract/definition.ts";
import { a2a } from "./a2a.ts";
import type { Adapter } from "./adapter.ts";
import { engine } from "./engine.ts";
import { langgraph } from "./langgraph.ts";
import { webhook } from "./webhook.ts";

export const ADAPTERS: Record<TargetType, Adapter> = { webhook, engine, a2a, langgraph };
