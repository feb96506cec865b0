// Installs the Temporal SDK, which the workspace's own install leaves out, and builds @attractor/temporal and the CLI.
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pnpm, root } from "./toolchain.mjs";

const folder = join(root, "packages/temporal");
const install = ["install", "--frozen-lockfile", "--prod=false", "--config.confirm-modules-purge=false"];

pnpm(install);
pnpm(["--dir", join(folder, "sdk"), ...install, "--ignore-workspace", "--ignore-scripts"]);
rmSync(join(folder, "node_modules/@temporalio"), { recursive: true, force: true });
symlinkSync("../sdk/node_modules/@temporalio", join(folder, "node_modules/@temporalio"));
pnpm(["run", "bundle", "--filter=@attractor/temporal"]);
