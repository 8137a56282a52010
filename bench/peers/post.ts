import { Agent, request } from "node:http";

const agent = new Agent({ keepAlive: true });

/** The quickest way for the peers on Node to post: node:http with kept-alive connections, and no signature. */
export function post(url: string, body: unknown): Promise<void> {
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", agent, headers: { "content-type": "application/json" } }, (response) => {
      response.resume().on("end", resolve);
    })
      .on("error", reject)
      .end(JSON.stringify(body));
  });
}
