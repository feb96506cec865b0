// Builds everything, and packs the command and each library into a folder: `node scripts/pack.mjs [folder]`.
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { pnpm } from "./toolchain.mjs";

const folder = resolve(process.argv[2] ?? "tarballs");
mkdirSync(folder, { recursive: true });

pnpm(["run", "build"]);
pnpm(["run", "build:temporal"]);
// Unlike npm, pnpm replaces `workspace:*` with a version.
pnpm([
  "--filter=attractor",
  "--filter=./packages/*",
  "--filter=!@attractor/config",
  "--filter=!@attractor/host",
  "--filter=!@attractor/tui",
  "pack",
  "--pack-destination",
  folder,
]);
