import { appendFileSync } from "node:fs";
import { Socket } from "node:net";

// Loaded into each of the LangGraph server's processes. It notes every connection, and allows only local pipes.
const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [to] = args.flat();
  const isPipe = typeof to === "string" || Boolean(to.path);
  appendFileSync(process.env.CONNECTIONS_FILE, `${isPipe ? "pipe" : (to.host ?? to)}\n`);
  if (!isPipe) throw new Error("The LangGraph server must not use the network.");
  return connect.apply(this, args);
};
