import { expect, test } from "vitest";
import { TARGET_URL } from "../job.ts";
import { DAY, World } from "../world.ts";

/** An engine that has accepted the 08:00 run with this report. */
async function accepted(fields, report = {}) {
  const world = new World();
  const onStart = () => ({ report: { status: "running", cancelUrl: `${TARGET_URL}/cancel`, ...report } });
  const job = await world.register({ cron: "0 8 * * *", target: { type: "engine" }, ...fields }, { onStart });
  await world.until("08:00");
  const [{ runId }] = job.target.deliveries;
  const reportAt = async (time, later) => {
    await world.until(time);
    await job.report(runId, later);
  };
  const ending = async () => {
    await world.until("23:00");
    const [{ status, reason, finishedAt }] = await job.runs();
    return `${status} ${reason} at ${world.brief(finishedAt)}`;
  };
  return { world, job, runId, reportAt, ending };
}

test("a run whose engine goes silent times out, is cancelled there, and later ticks fire", async () => {
  const { world, job, runId, ending } = await accepted({});
  expect(await ending()).toBe("failed timeout at 09:00");
  expect(job.target.cancellations).toEqual([{ runId, reason: "timeout" }]);
  await world.advance(DAY);
  expect(job.sent).toEqual(["08:00", "2027-01-05T08:00"]);
});

test("time spent waiting does not count against the timeout", async () => {
  const { reportAt, ending } = await accepted({ timeoutSeconds: 600 });
  await reportAt("08:04", { status: "waiting" });
  await reportAt("12:00", { status: "running" });
  expect(await ending()).toBe("failed timeout at 12:06");
});

test("waiting has a timeout of its own", async () => {
  const { reportAt, ending } = await accepted({ timeoutSeconds: 600, waitingTimeoutSeconds: 7200 });
  await reportAt("08:04", { status: "waiting" });
  expect(await ending()).toBe("failed waiting_timeout at 10:04");
});

test("each report renews the lease, and a run is lost when it runs out", async () => {
  const { reportAt, ending } = await accepted({}, { leaseSeconds: 120 });
  await reportAt("08:01:30", { status: "running", leaseSeconds: 120 });
  expect(await ending()).toBe("failed lost at 08:03:30");
});

test("a lease that ran out while Belfry was down leaves the engine time to report", async () => {
  const { world, reportAt, ending } = await accepted({}, { leaseSeconds: 120 });
  await world.downUntil("08:30");
  await reportAt("08:30:20", { status: "completed" });
  expect(await ending()).toBe("completed null at 08:30:20");
});

test("a run is polled to its end, less and less often", async () => {
  const { world, job, ending } = await accepted({}, { statusUrl: `${TARGET_URL}/status` });
  let polls = 0;
  job.target.onPoll = () => {
    polls += 1;
    return { report: { status: world.now < world.instant("08:30") ? "running" : "completed" } };
  };
  expect(await ending()).toMatch(/^completed null at 08:30/);
  expect(polls).toBeLessThan(60);
});

test("a lease that ran out in a short outage of Belfry can still be renewed", async () => {
  const { world, reportAt, ending } = await accepted({}, { leaseSeconds: 60 });
  await world.until("08:00:10");
  await world.downUntil("08:01:15");
  await reportAt("08:01:20", { status: "completed" });
  expect(await ending()).toBe("completed null at 08:01:20");
});

test("polled work that ends shortly before its timeout is seen to complete", async () => {
  const { world, job, ending } = await accepted({}, { statusUrl: `${TARGET_URL}/status` });
  job.target.onPoll = () => ({ report: { status: world.now < world.instant("08:59:58") ? "running" : "completed" } });
  expect(await ending()).toMatch(/^completed/);
});

test("a deletion's cancellation is tried again", async () => {
  const { world, job } = await accepted({});
  job.target.onCancel = () => ({ status: job.target.cancellations.length < 3 ? 503 : 200 });
  await job.delete();
  await world.until("08:05");
  expect(job.target.cancellations).toHaveLength(3);
});

test("work that is accepted only after its subscription was deleted is cancelled", async () => {
  const world = new World();
  const onStart = () => ({ afterMs: 5000, report: { status: "running", cancelUrl: `${TARGET_URL}/cancel` } });
  const job = await world.register({ cron: "0 8 * * *", target: { type: "engine" } }, { onStart });
  await world.until("08:00:01");
  await job.delete();
  await world.until("08:01");
  expect(job.target.cancellations).toHaveLength(1);
});

test("a slow poll's answer does not undo a report that was posted meanwhile", async () => {
  const { world, job, reportAt } = await accepted({}, { statusUrl: `${TARGET_URL}/status` });
  job.target.onPoll = () => ({ afterMs: 20_000, report: { status: "running", result: 1, leaseSeconds: 60 } });
  await reportAt("08:00:05", { status: "waiting", result: 2 });
  job.target.onPoll = () => ({ status: 503 });
  await world.until("12:00");
  expect(await job.runs()).toMatchObject([{ status: "waiting", result: 2 }]);
});
