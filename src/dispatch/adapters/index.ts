import type { TargetType } from "../../contract/definition.ts";
import type { Adapter } from "./adapter.ts";
import { engine } from "./engine.ts";
import { webhook } from "./webhook.ts";

export const ADAPTERS = { webhook, engine } as Record<TargetType, Adapter>;
