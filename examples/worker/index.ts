// A Worker has no folder to read, so its jobs are values. Their context is the Worker's env.
import { createEngine } from "belfry/engine";
import countVisits from "./crons/count-visits.ts";

const engine = createEngine({ agent: "visits", crons: { "count-visits": countVisits } });

export default { fetch: engine.fetch };
