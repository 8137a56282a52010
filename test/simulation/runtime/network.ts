import { MINUTE } from "./clock.ts";
import { dispatcherOf } from "./dispatcher.ts";
import { injected } from "./faults.ts";

/** A caller that is no object: a person, an engine or the Cron Trigger. */
export function outsider() {
  return {
    name: "outside",
    pendingCalls: 0,
    send: (message) => message(),
    resume(work) {
      work();
      return true;
    },
  };
}

/** Each message takes a time of its own, so one can overtake another. */
export function transmit({ clock, random, faults }, deliver) {
  const isSlow = random.chance(faults.slowCall);
  clock.after(isSlow ? random.span(2 * MINUTE) : faults.latencyMs && random.span(faults.latencyMs), deliver);
}

/**
 * One remote call. `serve` gets a function to answer with. A call that fails may never have arrived, may have taken
 * effect, or may yet do so.
 */
export function remoteCall(runtime, caller, label, serve) {
  const { promise, resolve, reject } = Promise.withResolvers();
  let isAnswered = false;
  const answer = (result) => {
    if (isAnswered) return;
    isAnswered = true;
    transmit(runtime, () =>
      caller.resume(() => {
        runtime.trace?.(caller.name, `${label} → ${result.error ?? JSON.stringify(result.value)}`);
        caller.pendingCalls -= 1;
        result.error ? reject(result.error) : resolve(result.value);
      }),
    );
  };
  const fail = () => {
    runtime.note("failed calls");
    answer({ error: injected("a call failed") });
  };

  caller.pendingCalls += 1;
  caller.send(() => {
    const { random, faults } = runtime;
    const failure = random.chance(faults.failedCall) && random.pick(["before", "meanwhile", "after"]);
    if (failure === "before" || failure === "meanwhile") fail();
    if (failure !== "before") transmit(runtime, () => serve(failure ? fail : answer));
  });
  return promise;
}

export function peersOf(runtime, caller) {
  const stub = (kind, key) =>
    new Proxy(
      {},
      {
        get:
          (_, method) =>
          (...given) => {
            const args = structuredClone(given);
            const serve = (answer) => runtime.object(kind, key).receive(method, args, answer);
            return remoteCall(runtime, caller, `${kind}.${method}`, serve);
          },
      },
    );
  return {
    subscription: ({ agent, id }) => stub("subscription", `${agent}/${id}`),
    directory: (shard) => stub("directory", shard),
    lane: (agent, key) => stub("lane", `${agent}/${key}`),
    notifier: (url) => stub("notifier", url),
    dispatcher: () => dispatcherOf(runtime, caller),
  };
}
