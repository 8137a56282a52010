import { execFile, execFileSync } from "node:child_process";
import { mkdir, mkdtempDisposable, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { Client as McpClient, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { launchBrowser } from "../test/dashboard/browser.ts";
import { startBelfry } from "../test/support/belfry.ts";
import { eachOf, medianMs, pollUntil, printTable, timeMs } from "./support/measure.ts";
import { startReceiver } from "./support/receiver.ts";

type Belfry = Awaited<ReturnType<typeof startBelfry>>;
type Times = Record<string, number>;

const LEAP_DAY = "0 8 29 2 *";
const SMALL = { agent: "width", id: "small" };
const LARGE = { agent: "width", id: "large" };
const LARGE_PAYLOAD = { rows: Array.from({ length: 6000 }, (_, id) => ({ id, text: `customer number ${id}` })) };
const DATES = Array.from({ length: 475 }, (_, days) =>
  new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10),
);
const LONG_EXCLUSIONS = [...DATES, ...Array.from({ length: 25 }, (_, n) => `* ${n % 24} ${n + 1} * *`)];

/** Each feature through each interface, on small and large inputs, with 2,000 subscriptions in the background. */
export async function width(): Promise<void> {
  using receiver = await startReceiver();
  const belfry = await startBelfry();
  try {
    const target = { url: receiver.url };
    await eachOf(8, 1, (agent) => belfry.client.declare(`crowd-${agent}`, declaration(250, target)));
    const parts = {
      "REST, through the client": rest,
      "Long work": longWork,
      "Command line": commandLine,
      MCP: mcp,
      Dashboard: dashboard,
    };
    for (const [title, measure] of Object.entries(parts)) {
      printTable(
        title,
        Object.entries(await measure(belfry, target)).map(([what, ms]) => ({ "": what, ms })),
      );
    }
  } finally {
    await belfry.stop();
  }
}

function declaration(size: number, target: { url: string }) {
  const subscriptions = Array.from({ length: size }, (_, n) => ({ id: `job-${n}`, name: `Report for customer ${n}` }));
  return { defaults: { cron: LEAP_DAY, target }, subscriptions };
}

async function rest({ client, api }: Belfry, target: { url: string }): Promise<Times> {
  const timed = (work: (index: number) => unknown): Promise<number> => medianMs(15, work);
  const put = (name: typeof SMALL, fields: object) =>
    timed((n) => client.putSubscription(name, { cron: LEAP_DAY, target, name: `${n}`, ...fields }));
  const runOnce = async (name: typeof SMALL): Promise<unknown> =>
    Array.fromAsync(client.watchRun((await client.trigger(name)).run));
  const sparse = { cron: "0 0 * 2 1#5", timezone: "Pacific/Chatham" };
  const quiet = { cron: "* * * * * *", timezone: "Europe/Paris", exclude: LONG_EXCLUSIONS };
  return {
    "preview 5 ticks": await timed(() => client.preview({ cron: "0 8 * * 1-5", timezone: "Europe/Paris" })),
    "preview 100 of a sparse expression": await timed(() => client.preview({ ...sparse, count: 100 })),
    "preview 100 behind 500 exclusions": await timed(() => client.preview({ ...quiet, count: 100 })),
    "edit, with 500 exclusions": await put({ agent: "width", id: "quiet" }, quiet),
    edit: await put(SMALL, {}),
    "edit, with a 240 KiB payload": await put(LARGE, { payload: LARGE_PAYLOAD }),
    get: await timed(() => client.getSubscription(SMALL)),
    "get, without the client": await timed(() => api("GET", "/v1/agents/width/subscriptions/small")),
    "get, with a 240 KiB payload": await timed(() => client.getSubscription(LARGE)),
    "trigger and wait": await timed(() => runOnce(SMALL)),
    "trigger and wait, with a 240 KiB payload": await timed(() => runOnce(LARGE)),
    "pause or resume": await timed((n) => (n % 2 ? client.pause(SMALL) : client.resume(SMALL))),
    "list 50": await timed(() => client.listSubscriptions()),
    "list 200": await timed(() => client.listSubscriptions({ limit: 200 })),
    "search, 8 found": await timed(() => client.listSubscriptions({ q: "customer 249" })),
    "search, none found": await timed(() => client.listSubscriptions({ q: "nobody" })),
    overview: await timed(() => client.overview()),
    "refuse a 5 MiB request": await timed(() => api("PUT", "/v1/agents/a", " ".repeat(5 * 2 ** 20)).catch(() => {})),
  };
}

async function longWork({ client }: Belfry, target: { url: string }): Promise<Times> {
  const past = { agent: "width", id: "backfill" };
  await client.putSubscription(past, { cron: "* * * * *", enabled: false, target });
  const from = Math.floor(Date.now() / 60_000 - 20_000) * 60_000;
  const range = { from: new Date(from).toISOString(), to: new Date(from + 9999 * 60_000).toISOString() };
  const backfill = async (): Promise<void> => {
    await client.backfill(past, range);
    await pollUntil(async () => (await client.getSubscription(past)).backfill === null);
  };

  // A run that never ends holds the only slot while the line forms.
  const inLine = { cron: LEAP_DAY, overlap: "queue-all", concurrencyKey: "one" } as const;
  const holder = await client.putSubscription(
    { agent: "lane", id: "holder" },
    { ...inLine, target: { url: `${target.url}250000` } },
  );
  const { run } = await client.trigger(holder);
  const waiters = await Promise.all(
    Array.from({ length: 20 }, (_, n) => client.putSubscription({ agent: "lane", id: `${n}` }, { ...inLine, target })),
  );
  const joining = await timeMs(() => eachOf(1000, 8, (n) => client.trigger(waiters[n % 20])));
  const draining = await timeMs(async () => {
    await client.cancelRun(run);
    await pollUntil(async () =>
      (await client.listSubscriptions({ agent: "lane" })).subscriptions.every(({ activeRuns }) => activeRuns === 0),
    );
  });

  return {
    "declare 250": await timeMs(() => client.declare("declared", declaration(250, target))),
    "declare 250, unchanged": await timeMs(() => client.declare("declared", declaration(250, target))),
    "pause an agent of 250": await timeMs(() => client.pauseAgent("declared")),
    "delete an agent of 250": await timeMs(() => client.deleteAgent("declared")),
    "backfill 10,000 ticks": await timeMs(backfill),
    "the same again, with none to run": await timeMs(backfill),
    "put 1,000 runs in one Lane": joining,
    "run them one at a time": draining,
  };
}

async function commandLine({ url, token }: Belfry, target: { url: string }): Promise<Times> {
  await using project = await mkdtempDisposable(join(tmpdir(), "belfry-bench-"));
  await Promise.all(["crons", "node_modules"].map((name) => mkdir(join(project.path, name))));
  await symlink(resolve(), join(project.path, "node_modules/belfry"));
  const job = `import { defineCron } from "belfry/engine";\nexport default defineCron({ schedule: "${LEAP_DAY}", handler() {} });\n`;
  await eachOf(250, 8, (n) => writeFile(join(project.path, `crons/job-${n}.ts`), job));

  const options = {
    cwd: project.path,
    env: { ...process.env, BELFRY_URL: url, BELFRY_TOKEN: token },
    maxBuffer: 2 ** 27,
  };
  const belfry =
    (...args: string[]) =>
    () =>
      promisify(execFile)(process.execPath, [resolve("dist/cli/bin.js"), ...args], options);
  const sync = belfry("sync", "--agent", "synced", "--target", target.url);
  return {
    "node alone": await medianMs(9, () => execFileSync(process.execPath, ["-e", ""])),
    "list, of 4": await medianMs(9, belfry("list", "width")),
    "list, of 250": await medianMs(9, belfry("list", "crowd-0")),
    next: await medianMs(9, belfry("next", "0 8 * * 1-5")),
    run: await medianMs(9, belfry("run", "width/small")),
    "sync 250 new jobs": await timeMs(sync),
    "sync 250 unchanged": await timeMs(sync),
    "export 2,275": await timeMs(belfry("export", "--secrets")),
  };
}

async function mcp({ url, token }: Belfry, target: { url: string }): Promise<Times> {
  const client = new McpClient({ name: "bench", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const connecting = await timeMs(() =>
    client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit })),
  );
  const tool = (name: string, argumentsOf: (index: number) => Record<string, unknown>): Promise<number> =>
    medianMs(15, async (index) => {
      const result = await client.callTool({ name, arguments: argumentsOf(index) });
      if (result.isError) throw new Error(JSON.stringify(result.content));
    });
  const times = {
    "connect, the first time": connecting,
    "list the tools": await medianMs(15, () => client.listTools()),
    create: await tool("create_subscription", (n) => ({ agent: "mcp", id: `${n}`, cron: LEAP_DAY, target })),
    "create, with a 240 KiB payload": await tool("create_subscription", (n) => ({
      agent: "mcp",
      id: `large-${n}`,
      cron: LEAP_DAY,
      target,
      payload: LARGE_PAYLOAD,
    })),
    "list subscriptions": await tool("list_subscriptions", () => ({ agent: "crowd-0" })),
    "list runs, of 10,000": await tool("list_runs", () => ({ agent: "width", id: "backfill" })),
  };
  await client.close();
  return times;
}

async function dashboard({ url, token }: Belfry): Promise<Times> {
  await using browser = await launchBrowser();
  const page = await browser.newPage();
  const link = (name: string) => page.getByRole("link", { name, exact: true }).first();
  return {
    "sign in and see the list": await timeMs(() =>
      page.goto(`${url}/#token=${token}`).then(() => link("Report for customer 0").waitFor()),
    ),
    "search, with its pause for typing": await timeMs(() =>
      page
        .getByRole("searchbox")
        .fill("backfill")
        .then(() => link("backfill").waitFor()),
    ),
    "open a history of 10,000": await timeMs(() =>
      link("backfill")
        .click()
        .then(() =>
          page
            .getByRole("button", { name: /^Completed/ })
            .first()
            .waitFor(),
        ),
    ),
  };
}
