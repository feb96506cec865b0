// npm runs this when it installs Attractor from git or packs it, and the command has to be built first.
import { lstatSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./toolchain.mjs";

/** npm passes its settings on through the environment, and these would send the installs below astray. */
const OUTER_SETTINGS = /^npm_config_(global|location|(global_|local_)?prefix|dry_run|force|omit|production|json)$/i;

const { env } = process;
const { name, dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const isWorkspaceInstall = env.ATTRACTOR_PREPARING || env.npm_config_user_agent?.startsWith("pnpm/");

if (!isWorkspaceInstall) {
  const kept = Object.entries(env).filter(([variable]) => !OUTER_SETTINGS.test(variable));
  const innerEnv = { ...Object.fromEntries(kept), ATTRACTOR_PREPARING: "1", CI: "true" };
  repairGlobalInstall(innerEnv);
  run(process.execPath, ["scripts/set-up.mjs"], innerEnv);
}

/**
 * During `npm install --global git+...`, npm prepares its temporary clone with a second, also global, install. That
 * one throws the package's folder away, dependencies and all, and leaves a link to the clone, which is then deleted.
 */
function repairGlobalInstall(innerEnv) {
  const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global";
  if (!isGlobal || !env._PACOTE_NO_PREPARE_ || !env.npm_config_global_prefix) return;
  const folder = join(env.npm_config_global_prefix, "lib/node_modules", name);
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(folder) !== realpathSync(root)) return;

  unlinkSync(folder);
  mkdirSync(folder);
  const packages = Object.entries(dependencies).map(([dependency, version]) => `${dependency}@${version}`);
  const flags = ["--prefix", folder, "--no-save", "--no-package-lock", "--no-audit", "--no-fund"];
  run("npm", ["install", ...flags, ...packages], innerEnv);
}
