// Installs the workspace and bundles the CLI. Both steps are quick when nothing has changed.
// Arguments go to turbo, so `--filter=NAME` builds that package too.
import { pnpm } from "./toolchain.mjs";

pnpm(["install", "--frozen-lockfile", "--prod=false", "--config.confirm-modules-purge=false"]);
pnpm(["run", "bundle", ...process.argv.slice(2)]);
