import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  logLevel: "warn",
  build: {
    // The first to have CSS nesting and light-dark().
    target: ["chrome123", "firefox120", "safari17.5"],
    reportCompressedSize: false,
    // The icons are marked "use client", which means nothing without server components.
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
    license: { fileName: "licenses.md" },
  },
});
