// The target of every contender, in a process of its own. It notes when each request has arrived whole.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

let arrivals: number[] = [];

const server = createServer({ keepAliveTimeout: 5000 }, (request, response) => {
  request.resume().on("end", () => {
    arrivals.push(performance.timeOrigin + performance.now());
    const delayMs = Number(request.url?.slice(1));
    if (delayMs > 0) setTimeout(() => response.end(), delayMs);
    else response.end();
  });
});
server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }, () =>
  process.send?.((server.address() as AddressInfo).port),
);

process.on("message", () => {
  process.send?.(arrivals);
  arrivals = [];
});
process.on("disconnect", () => process.exit());
