// Builds and typechecks @attractor/temporal, and runs its tests against a real server. Arguments go to vitest.
import { join } from "node:path";
import { findTemporal } from "./temporal-server.mjs";
import { root, run } from "./toolchain.mjs";

// The server's program is fetched while the rest is built.
const program = findTemporal();
await import("./build-temporal.mjs");
const tool = (name) => join(root, "node_modules/.bin", name);
run(tool("tsc"), ["--project", "packages/temporal"]);
run(tool("vitest"), ["run", "--config", "packages/temporal/test/vitest.config.ts", ...process.argv.slice(2)], {
  ...process.env,
  ATTRACTOR_TEST_TEMPORAL: await program,
});
