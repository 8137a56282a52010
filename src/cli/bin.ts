#!/usr/bin/env node
// Nothing else may load before the check: on an old Node, that would end in a stack trace.
import module from "node:module";
import { manifest } from "./installation.ts";

const needed = manifest.engines.node.replace(">=", "");
const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
const [neededMajor = 0, neededMinor = 0] = needed.split(".").map(Number);

if ((major - neededMajor || minor - neededMinor) < 0) {
  console.error(
    `Belfry needs Node ${needed} or later, and this is Node ${process.versions.node}. See https://nodejs.org.`,
  );
  process.exitCode = 1;
} else {
  module.enableCompileCache();
  import("./main.ts").then(({ main }) => main(process.argv));
}
