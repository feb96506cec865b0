import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import tsconfig from "./tsconfig.json" with { type: "json" };

const fromRoot = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Packages import each other's source, so that a test never sees a stale build. */
const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [source = ""]]) => ({
  find: new RegExp(`^${name}$`),
  replacement: fromRoot(source),
}));

const packages = ["packages", "apps"].flatMap((group) =>
  readdirSync(fromRoot(group)).map((name) => `${group}/${name}`),
);

export default [...packages, "pipelines"].map((folder) => ({
  resolve: { alias },
  test: {
    name: basename(folder),
    root: fromRoot(folder),
    setupFiles: [fromRoot("scripts/clean-test-environment.mjs")],
    globalSetup: folder === "packages/server" ? [fromRoot("packages/server/test/build-reader.ts")] : [],
    // Loading the packages anew for each file would nearly double the run. Tests undo what they change instead.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    unstubGlobals: true,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
