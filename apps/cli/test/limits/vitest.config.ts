// `pnpm test:limits`. These tests move hundreds of megabytes, so `npm test` leaves them out.
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: import.meta.dirname,
    include: ["*.check.ts"],
    setupFiles: ["../../../../scripts/clean-test-environment.mjs"],
    testTimeout: 180_000,
    hookTimeout: 60_000,
  },
});
