// Installs the workspace and bundles the CLI. Both steps are quick when nothing has changed.
// Arguments go to turbo, so `--filter=NAME` builds that package too.
import { pnpm } from "./toolchain.mjs";

// pnpm only warns of `engines`, and leaves out the bundler's native part, so the build would fail with another message.
const [major, minor] = process.versions.node.split(".").map(Number);
if (!(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19))) {
  console.error(`Attractor needs Node 20.19+ or 22.12+, and this is ${process.version}. Install one, and try again.`);
  process.exit(1);
}

pnpm(["install", "--frozen-lockfile", "--prod=false", "--config.confirm-modules-purge=false"]);
pnpm(["run", "bundle", ...process.argv.slice(2)]);
