// Lists the sources for the first stage, and fails if there is nothing to read. Its arguments are the deliverables.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { needsConverting, prepareOutput, READABLE, textOf, textPath } from "./files.mjs";
import { output, stop } from "./gate.mjs";
import { findSources, sealSources } from "./sources.mjs";

const MOST_LISTED = 100;

const files = findSources();
if (!files.some((path) => textOf(path)?.trim())) {
  stop(`There is no readable document in ${process.env.sources}. Name a folder with --var sources=FOLDER. ${READABLE}`);
}
prepareOutput(process.argv.slice(2));
sealSources(files);

const lines = files.map((path) => {
  const text = textOf(path);
  if (text === undefined) return `- ${path}: cannot be read as text`;
  if (!needsConverting(path)) return `- ${path}: ${text.length} characters`;
  const copy = textPath(path);
  mkdirSync(dirname(copy), { recursive: true });
  writeFileSync(copy, text);
  return `- ${path}: read it in ${copy}, and cite it as ${path}`;
});
writeFileSync(output("sources.txt"), `${lines.join("\n")}\n`);
console.log(`### The sources\n\n${lines.slice(0, MOST_LISTED).join("\n")}`);
if (lines.length > MOST_LISTED) console.log(`All ${lines.length} are listed in ${output("sources.txt")}.`);
if (files.some((path) => textOf(path) === undefined)) console.log(`\nSome sources cannot be read. ${READABLE}`);
