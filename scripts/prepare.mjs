// npm runs this when it installs Attractor from git or packs it, and the command has to be built first.
import { lstatSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./toolchain.mjs";

/** npm passes its settings on through the environment, and these would send the workspace's own install astray. */
const NPM_ONLY = /^npm_config_(global|location|(global_|local_)?prefix|dry_run|force|omit|production|json)$/i;

const { env } = process;
const isWorkspaceInstall = env.ATTRACTOR_PREPARING || env.npm_config_user_agent?.startsWith("pnpm/");

if (!isWorkspaceInstall) {
  const kept = Object.entries(env).filter(([name]) => !NPM_ONLY.test(name));
  run(process.execPath, ["scripts/set-up.mjs"], { ...Object.fromEntries(kept), ATTRACTOR_PREPARING: "1", CI: "true" });
  unlinkTemporaryClone();
}

/**
 * During `npm install --global git+...`, npm prepares its temporary clone with a second, also global, install. That
 * one links the package's folder to the clone, so the real files are unpacked through the link and deleted with it.
 */
function unlinkTemporaryClone() {
  const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global";
  if (!isGlobal || !env._PACOTE_NO_PREPARE_ || !env.npm_config_global_prefix) return;
  const { name } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const folder = join(env.npm_config_global_prefix, "lib/node_modules", name);
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(folder) !== realpathSync(root)) return;
  unlinkSync(folder);
  mkdirSync(folder);
}
