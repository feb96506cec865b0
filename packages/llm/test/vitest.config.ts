// The suites that `npm test` leaves out, because they install things or need keys. See the root's `test:*` scripts.
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { root: import.meta.dirname, include: ["*/*.check.ts"], testTimeout: 300_000, hookTimeout: 1_200_000 },
});
