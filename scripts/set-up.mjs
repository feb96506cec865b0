// Installs the workspace and bundles the CLI. Both steps are quick when nothing has changed.
import { pnpm } from "./toolchain.mjs";

pnpm(["install", "--frozen-lockfile", "--prod=false", "--config.confirm-modules-purge=false"]);
pnpm(["run", "bundle"]);
