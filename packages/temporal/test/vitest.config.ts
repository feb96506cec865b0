// These tests need the Temporal SDK and a server, so `npm test` leaves them out. `pnpm test:temporal` runs them.
import { defineConfig } from "vitest/config";
import projects from "../../../vitest.workspace.js";

const { resolve, test } = projects.find((project) => project.test.name === "temporal");

export default defineConfig({
  resolve,
  test: {
    root: import.meta.dirname,
    include: ["*.check.ts"],
    setupFiles: test.setupFiles,
    globalSetup: "./global-set-up.mjs",
    // They mostly wait for other processes.
    maxWorkers: 3,
    maxConcurrency: 4,
    testTimeout: 600_000,
    hookTimeout: 300_000,
  },
});
