// Puts the shipped prompts into a module, so that they need no file at run time, in the library or in a bundle.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";

const folder = new URL("../prompts/", import.meta.url);
const target = (extension) => new URL(`../src/stages/prompts/shipped.generated.${extension}`, import.meta.url);

const texts = readdirSync(folder)
  .filter((file) => file.endsWith(".md"))
  .sort()
  .map((file) => [file.slice(0, -".md".length), readFileSync(new URL(file, folder), "utf8").replaceAll("\r\n", "\n")]);

const placeholderTypes = texts
  .filter(([name]) => !name.endsWith(".small"))
  .map(([name, text]) => {
    const placeholders = new Set(Array.from(text.matchAll(/(?<!\\)\{\{(\w+)\}\}/g), ([, word]) => `"${word}"`));
    return `  "${name}": ${[...placeholders].join(" | ") || "never"};\n`;
  });

writeFileSync(target("js"), `export const texts = ${JSON.stringify(Object.fromEntries(texts), null, 2)};\n`);
writeFileSync(
  target("d.ts"),
  `export const texts: Readonly<Record<string, string>>;\nexport interface Placeholders {\n${placeholderTypes.join("")}}\n`,
);
