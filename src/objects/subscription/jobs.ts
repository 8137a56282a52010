import { backoffMs } from "../../core/backoff.ts";
import type { Effect, Errand, Outcome, StartCall } from "../../core/effects.ts";
import type { News } from "../../core/events.ts";
import type { Snapshot, State } from "../../core/model.ts";
import type { Wire } from "../../dispatch/wire.ts";
import { directoryOf, type Peers } from "../peers.ts";
import { type Platform, sleep } from "../platform.ts";

const ASK_GATE_AGAIN_MS = 5000;
const FAREWELL_TRIES = 6;

/** A start that is made ready before its time. */
export interface Hold {
  /** It is signed, and its claim is durable. */
  onReady(): void;
  /** Resolves when its answer may be read. */
  whenQuiet(): Promise<void>;
}

/** Performs effects, knows which are under way, and hands back what comes of each as news. */
export class Jobs {
  readonly #platform: Platform;
  readonly #onDone: (news: News | null) => void;
  readonly #underWay = new Map<string, Promise<void>>();
  /** For each webhook request that is under way, what closes its connection. */
  readonly #hangUps = new Map<string, () => void>();
  /** How many have been begun, ever. */
  begun = 0;

  constructor(platform: Platform, onDone: (news: News | null) => void) {
    this.#platform = platform;
    this.#onDone = onDone;
  }

  get isBusy(): boolean {
    return this.#underWay.size > 0;
  }

  readonly isCalling = (runId: string): boolean => this.#underWay.has(`call ${runId}`);

  perform(effect: Effect, state: Readonly<State>): void {
    const { peers } = this.#platform;
    if (effect.type === "errand") {
      const { number, errand } = effect;
      return this.#begin(`${errand.type} ${number}`, async () => {
        const answer = await runErrand(peers, errand, state, number);
        return { type: "errand-done", number, mustWait: answer === false };
      });
    }
    const { runId } = effect.call;
    switch (effect.type) {
      case "start":
        return this.#begin(`call ${runId}`, () => this.#start(effect.call));
      case "gate":
        return this.#begin(`call ${runId}`, async () => {
          // Belfry's own failure is not the gate's. With no news, the gate is asked again, as after a crash.
          const outcome = await peers
            .dispatcher()
            .gate(effect.call)
            .catch(async (error) => {
              await sleep(this.#platform, ASK_GATE_AGAIN_MS);
              throw error;
            });
          return { type: "gate-answered", runId, outcome };
        });
      case "poll":
        return this.#begin(`poll ${runId}`, async () => {
          return {
            type: "polled",
            runId,
            askedAt: effect.askedAt,
            outcome: await peers.dispatcher().poll(effect.call),
          };
        });
    }
  }

  /** Has the Dispatcher sign the request now, and returns what lets it go or calls it off. */
  prepare(call: StartCall, hold: Hold): (go: boolean) => void {
    const { promise: released, resolve } = Promise.withResolvers<boolean>();
    // A call that fails while it is held has sent nothing. It must not cost the run an attempt, so a new one is made.
    let hasFailed = false;
    const reply = this.#start(call, hold, released).finally(() => {
      hasFailed = true;
    });
    return (go) => {
      resolve(go && !hasFailed);
      if (go) this.#begin(`call ${call.runId}`, () => (hasFailed ? this.#start(call) : reply));
    };
  }

  /** Closing the connection is the only way to tell a webhook that its run was cancelled. */
  hangUpOnAllBut(active: Snapshot["active"]): void {
    for (const [runId, hangUp] of this.#hangUps) if (!active.some(({ id }) => id === runId)) hangUp();
  }

  /** Resolves once the Directory and the Lanes have been offered the latest change, whether or not they took it. */
  async announced(): Promise<void> {
    await Promise.all([...this.#underWay].filter(([key]) => /^(list|set-limit) /.test(key)).map(([, job]) => job));
  }

  async #start(call: StartCall, hold?: Hold, released?: Promise<boolean>): Promise<News> {
    const { peers, now, transmit } = this.#platform;
    const { promise: hungUp, resolve: hangUp } = Promise.withResolvers<void>();
    if (call.target.type === "webhook") this.#hangUps.set(call.runId, hangUp);
    let sentAt: number | undefined;
    const wire: Wire = (request) => {
      hold?.onReady();
      const send = (released ?? Promise.resolve(true)).then((go) => {
        sentAt ??= now();
        return go;
      });
      return transmit(request, { send, read: hold?.whenQuiet, hangUp: hungUp });
    };
    const outcome = await peers
      .dispatcher()
      .start(call, wire)
      .catch(() => dispatcherFailure(sentAt !== undefined));
    hangUp();
    if (this.#hangUps.get(call.runId) === hangUp) this.#hangUps.delete(call.runId);
    return { type: "replied", call, attempt: call.delivery.attempt, sentAt: sentAt ?? now(), outcome };
  }

  #begin(key: string, work: () => Promise<News>): void {
    if (this.#underWay.has(key)) return;
    const { log, keepAlive } = this.#platform;
    const logFailure = (error: unknown): null => {
      log({ event: "job.failed", job: key, error: String(error) });
      return null;
    };
    const job = work()
      .catch(logFailure)
      .then((news) => {
        this.#underWay.delete(key);
        this.#onDone(news);
      })
      .catch((error) => void logFailure(error));
    this.begun += 1;
    this.#underWay.set(key, job);
    keepAlive(job);
  }
}

/** Every request goes down the object's own wire, so the object knows whether one has left. */
function dispatcherFailure(hasSent: boolean): Outcome {
  const error = `Belfry was interrupted ${hasSent ? "while it waited for the target's answer" : "before it sent anything"}.`;
  return { kind: "unavailable", uncertain: hasSent, retryAfterMs: null, httpStatus: null, error };
}

/** For a deleted subscription, which has nowhere to store an errand. It is tried for about half a minute. */
export function runFarewell(platform: Platform, errand: Errand, state: Readonly<State>, revision: number): void {
  const persist = async (): Promise<void> => {
    for (let tries = 1; tries <= FAREWELL_TRIES; tries++) {
      if (tries > 1) await sleep(platform, backoffMs(tries - 1, state.id));
      const [{ status }] = await Promise.allSettled([runErrand(platform.peers, errand, state, revision)]);
      if (status === "fulfilled") return;
    }
  };
  platform.keepAlive(persist());
}

/** Resolves to false if what the errand asks for has yet to come. */
function runErrand(peers: Peers, errand: Errand, state: Readonly<State>, revision: number): Promise<unknown> {
  const { agent, id, bornAt } = state;
  switch (errand.type) {
    case "list":
      return directoryOf(peers, state).put(errand.listing);
    case "set-limit":
      return peers.lane(agent, errand.key).setLimit({ agent, id, bornAt, key: errand.key }, errand.limit, revision);
    case "join":
      return peers.lane(agent, errand.key).join({ agent, id, bornAt, key: errand.key }, errand.runId, errand.limit);
    case "leave":
      return peers.lane(agent, errand.key).leave({ agent, id, bornAt, key: errand.key }, errand.runId);
    case "alert":
      return peers.notifier(errand.url).post(errand.url, errand.alert);
    case "nudge":
      return peers.notifier(errand.url).nudge();
    case "cancel":
      return peers.dispatcher().cancel(errand.call);
  }
}
