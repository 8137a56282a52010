import { preview } from "../../contract/preview.ts";
import { ok } from "../../contract/problems.ts";
import type { Handlers } from "../context.ts";

export const serviceHandlers: Handlers<"health" | "openapi" | "preview"> = {
  health: ({ settings }) => ok({ status: "ok", channel: settings.channel }),
  // Loaded on demand, so that its schemas add nothing to the start of every isolate.
  openapi: async () => ok((await import("../openapi.ts")).openApiDocument()),
  preview: ({ body, now }) => preview(body, now()),
};
