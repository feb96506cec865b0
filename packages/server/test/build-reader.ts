// Node cannot start a thread from TypeScript, so before the tests the reader's entry is bundled beside its source.
import { fileURLToPath } from "node:url";
import { build } from "tsup";

const fromHere = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export function setup(): Promise<void> {
  return build({
    entry: [fromHere("../src/service/reader-worker.ts")],
    outDir: fromHere("../src/service"),
    tsconfig: fromHere("../../../tsconfig.json"),
    config: false,
    silent: true,
    format: "esm",
    target: "node20",
    splitting: false,
    // libsql is a native addon, which the reader never loads.
    noExternal: [/^(?!libsql$)/],
    external: ["libsql"],
    outExtension: () => ({ js: ".js" }),
  });
}
