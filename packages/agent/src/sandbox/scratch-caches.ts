import type { Variables } from "../environment/variables.js";

/** Folders in the user's home that build tools must write, and the variables that move them elsewhere. */
export const CACHES: { folder: string; variable?: string }[] = [
  { folder: ".cache", variable: "XDG_CACHE_HOME" },
  { folder: ".npm", variable: "npm_config_cache" },
  // These hold the dependencies themselves, so an empty stand-in would be worse than a read-only original.
  { folder: ".cargo" },
  { folder: ".gradle" },
  { folder: ".m2" },
  { folder: "go/pkg" },
];

/** Variables that send tools' caches to a scratch folder, except those that are `overlaid` where they are. */
export function cacheVariables(scratch: string, overlaid: string[] = []): Variables {
  const moved = CACHES.flatMap(({ folder, variable }) =>
    variable && !overlaid.includes(folder) ? [[variable, `${scratch}/${folder}`]] : [],
  );
  // Go rebuilds its standard library without this cache, so it must last from one command to the next.
  return { ...Object.fromEntries(moved), TMPDIR: scratch, GOCACHE: `${scratch}/.cache/go-build` };
}
