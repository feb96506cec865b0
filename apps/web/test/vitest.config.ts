// The tests in a real browser, which `npm test` leaves out: `pnpm test:browser`.
import { defineConfig } from "vitest/config";
import projects from "../../../vitest.workspace.js";

const { resolve, test } = projects.find((project) => project.test.name === "web");

export default defineConfig({
  resolve,
  test: {
    ...test,
    include: ["test/*.check.ts"],
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
