import { parse } from "../contract/parse.ts";
import { preview } from "../contract/preview.ts";
import { BODIES } from "../contract/schemas/requests.ts";
import { app } from "./app.ts";

/**
 * Does once what an isolate's first request would pay for: building the router, and loading the zone data and the
 * schedule code. Start-up may take a second of CPU, and a request on the free plan only 10 ms.
 */
export function warmUp(): void {
  app.router.match("GET", "/health");
  const sample = parse(BODIES.preview, { cron: "0 8 * * 1-5", timezone: "Europe/Paris" });
  // Not the clock, which reads 0 during start-up.
  if (sample.ok) preview(sample.value, Date.UTC(2027, 0));
}
