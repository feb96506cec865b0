// Puts the ready-made pipelines into a module, so that they need no file at run time, in the library or in a bundle.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";

const folder = new URL("../../../pipelines/", import.meta.url);
const target = (extension) => new URL(`../src/language/ready-made.generated.${extension}`, import.meta.url);

const files = readdirSync(folder, { recursive: true })
  .filter((name) => /^([^/]+\.(dot|toml)|(prompts|checks)\/.+\.(md|mjs|sh))$/.test(name))
  .sort()
  .map((name) => [name, readFileSync(new URL(name, folder), "utf8").replaceAll("\r\n", "\n")]);

writeFileSync(target("js"), `export const files = ${JSON.stringify(Object.fromEntries(files), null, 2)};\n`);
writeFileSync(target("d.ts"), "export const files: Readonly<Record<string, string>>;\n");
