import { basename } from "node:path";
import type { ExecutionEnvironment } from "@attractor/agent";

const FRESH_MS = 10_000;
const SEARCH_TIMEOUT_MS = 1500;

/** Suggests paths: the entries of the folder that is typed, and then files anywhere whose path holds what is typed. */
export function pathSuggester(environment: () => ExecutionEnvironment): (typed: string) => Promise<string[]> {
  let index: { readonly at: number; readonly files: Promise<string[]> } | undefined;

  function allFiles(): Promise<string[]> {
    if (!index || Date.now() - index.at > FRESH_MS) {
      const files = environment().glob("**/*", ".", { signal: AbortSignal.timeout(SEARCH_TIMEOUT_MS) });
      // A tree that is too large to search still has its folders to walk.
      index = { at: Date.now(), files: files.catch(() => []) };
    }
    return index.files;
  }

  return async (typed) => {
    const folder = typed.slice(0, typed.lastIndexOf("/") + 1);
    const wanted = typed.toLowerCase();
    const entries = await environment()
      .listDirectory(folder || ".", 1)
      .catch(() => []);
    const near = entries
      .filter(({ name }) => !name.startsWith(".") || typed.startsWith(".", folder.length))
      .map(({ name, isDirectory }) => `${folder}${name}${isDirectory ? "/" : ""}`)
      .filter((path) => path.toLowerCase().startsWith(wanted));
    if (typed === folder) return near;
    const far = (await allFiles()).filter((path) => path.toLowerCase().includes(wanted));
    const named = far.filter((path) => basename(path).toLowerCase().startsWith(wanted));
    return [...new Set([...near, ...named, ...(near.length > 0 ? [] : far)])];
  };
}
