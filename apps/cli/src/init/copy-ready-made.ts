import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ReadyMadePipeline } from "@attractor/pipeline";

/**
 * Writes a pipeline with its prompts, scripts and scenarios into a folder, and gives the paths that it wrote. Pipelines
 * share scripts, so a file that is there with the same text is no obstacle. With any other, nothing is written.
 */
export function copyReadyMade({ name, source, scenarios }: ReadyMadePipeline, folder: string): string[] {
  const files = Object.entries({ [source.path]: source.text, [`${name}.test.toml`]: scenarios, ...source.files });
  const needed = files.map(([path, text]) => ({ path: join(folder, path), text })).filter((file) => !isThere(file));
  const taken = needed.map(({ path }) => path).filter((path) => lstatSync(path, { throwIfNoEntry: false }));
  if (taken.length > 0) throw new Error(`it would replace ${taken.join(", ")}`);
  for (const { path } of needed) mkdirSync(dirname(path), { recursive: true });
  for (const { path, text } of needed) writeFileSync(path, text, { flag: "wx" });
  return needed.map(({ path }) => path);
}

function isThere({ path, text }: { path: string; text: string }): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() === true && readFileSync(path, "utf8") === text;
}
