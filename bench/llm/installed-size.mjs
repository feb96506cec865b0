import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

function bytesIn(folder) {
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== "node_modules");
  const sizeOf = (entry) =>
    entry.isDirectory() ? bytesIn(join(folder, entry.name)) : statSync(join(folder, entry.name)).size;
  return entries.reduce((sum, entry) => sum + sizeOf(entry), 0);
}

/** Where Node would find a package from `folder`. */
export function locate(name, folder) {
  const candidate = join(folder, "node_modules", name);
  if (existsSync(candidate)) return realpathSync(candidate);
  return dirname(folder) === folder ? undefined : locate(name, dirname(folder));
}

/** The megabytes of some packages' files, with those of every dependency and required peer. */
export function installedMegabytes(folders) {
  const all = new Set(folders);
  let bytes = 0;
  for (const folder of all) {
    const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    // This repository's own package is measured as it is published.
    bytes += bytesIn(manifest.name === "@attractor/llm" ? join(folder, "dist") : folder);
    for (const name of Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })) {
      const found = !manifest.peerDependenciesMeta?.[name]?.optional && locate(name, folder);
      if (found) all.add(found);
    }
  }
  return bytes / 1e6;
}
