// Builds the packages, then installs and runs the benchmarks: all of them, or one area.
// Usage: pnpm bench [area] [arguments for that area]
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const areas = readdirSync(import.meta.dirname).filter((name) => existsSync(join(import.meta.dirname, name, "run.mjs")));
const [chosen, ...rest] = process.argv.slice(2);
if (chosen && !areas.includes(chosen)) {
  console.error(`There is no benchmark "${chosen}". The areas are: ${areas.join(", ")}.`);
  process.exit(2);
}

/** Without pnpm's own settings, which npm would warn of. The registry is kept. */
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_config_(?!registry)/.test(name)));

function run(cwd, command, ...args) {
  const { status } = spawnSync(command, args, { cwd, env: { ...env, DO_NOT_TRACK: "1" }, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

run(root, process.execPath, "scripts/turbo.mjs", "build", "--filter=!@attractor/temporal");
for (const area of chosen ? [chosen] : areas) {
  const folder = join(import.meta.dirname, area);
  console.log(`\n== ${area}`);
  if (existsSync(join(folder, "package.json"))) {
    run(folder, "npm", "install", "--no-audit", "--no-fund", "--loglevel=error", "--omit-lockfile-registry-resolved");
  }
  run(folder, process.execPath, "run.mjs", ...rest);
}
