import { fork } from "node:child_process";
import { once } from "node:events";

export interface Receiver extends Disposable {
  /** Answers at once. With a number appended, it answers after that many milliseconds. */
  url: string;
  /** The times of the arrivals since the last call. */
  take(): Promise<number[]>;
}

export async function startReceiver(): Promise<Receiver> {
  const child = fork(new URL("receiver-process.ts", import.meta.url));
  const [port] = await once(child, "message");
  return {
    url: `http://127.0.0.1:${port}/`,
    async take() {
      child.send("take");
      return (await once(child, "message"))[0];
    },
    [Symbol.dispose]: () => child.disconnect(),
  };
}
