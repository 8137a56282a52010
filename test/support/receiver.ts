import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/**
 * An HTTP server on loopback that records what it gets. `endpoint(answer)` gives each test a URL of its own.
 * An answer returns `{ status?, headers?, body? }`, or writes to the response itself and returns `HANDLED`.
 */
export async function startReceiver() {
  const endpoints = new Map();
  const server = createServer(async (request, response) => {
    const at = Date.now();
    const raw = await text(request).catch(() => null);
    const [, name, ...rest] = request.url.split("/");
    const endpoint = endpoints.get(name);
    if (raw === null || !endpoint) return response.writeHead(404).end();
    const { method, headers } = request;
    const received = { at, method, path: `/${rest.join("/")}`, headers, raw, body: raw ? JSON.parse(raw) : undefined };
    endpoint.requests.push(received);
    const answer = await endpoint.answer(received, response);
    if (answer === HANDLED) return;
    const { status = 200, headers: replyHeaders, body = "" } = answer ?? {};
    response.writeHead(status, replyHeaders).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;

  return {
    origin,
    endpoint(answer = (_request, _response) => {}) {
      const name = `endpoint-${endpoints.size}`;
      const endpoint = { url: `${origin}/${name}`, requests: [], answer };
      endpoints.set(name, endpoint);
      return endpoint;
    },
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export const HANDLED = Symbol("handled");
