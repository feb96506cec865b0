import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  logLevel: "warn",
  // From its source, so that the page waits for no other build.
  resolve: {
    alias: {
      "@attractor/pipeline/internal/fold": fileURLToPath(
        new URL("../../packages/pipeline/src/fold.ts", import.meta.url),
      ),
    },
  },
  build: {
    // The first to have light-dark() and AbortSignal.any().
    target: ["chrome123", "firefox124", "safari17.5"],
    reportCompressedSize: false,
    ...(process.env.ATTRACTOR_TEST_COVERAGE && { sourcemap: true, minify: false }),
    // The icons are marked "use client", which means nothing without server components.
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
    license: { fileName: "licenses.md" },
  },
});
