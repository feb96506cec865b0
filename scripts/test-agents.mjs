// Runs stages on the four real agents, with a scripted model behind each. Arguments go to vitest.
import { join } from "node:path";
import { agentsPath, installAgents, runOffline } from "./real-agents.mjs";
import { root } from "./toolchain.mjs";

await installAgents();
const vitest = ["run", "--config", "apps/cli/test/vitest.config.ts", "real-agents", ...process.argv.slice(2)];
process.exitCode = runOffline(join(root, "node_modules/.bin/vitest"), vitest, {
  ...process.env,
  ATTRACTOR_TEST_AGENTS_PATH: agentsPath,
});
