import { defineConfig } from "tsup";

export default defineConfig({
  entry: { index: "src/index.ts", command: "src/command.ts", workflow: "src/workflow/index.ts" },
  format: "esm",
  target: "node20",
  dts: { entry: "src/index.ts" },
  clean: true,
  sourcemap: process.env.ATTRACTOR_TEST_COVERAGE !== undefined,
});
