import { defineConfig } from "tsup";

export default defineConfig({
  entry: { index: "src/index.ts", command: "src/command.ts", workflow: "src/workflow/index.ts" },
  format: "esm",
  target: "node20",
  // tsc checks the types, and doing so here again would double the time.
  dts: { entry: "src/index.ts", compilerOptions: { noCheck: true } },
  clean: true,
  sourcemap: process.env.ATTRACTOR_TEST_COVERAGE !== undefined,
});
