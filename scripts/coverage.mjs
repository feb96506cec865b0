// Runs every suite and prints each package's line coverage. It fails if one is below the floor.
// Vitest sees its own process. What the tests start (the command, workers, the browser) leaves V8's counts in a folder,
// and those are mapped back to the source here.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { mergeScriptCovs } from "@bcoe/v8-coverage";
import { convert } from "ast-v8-to-istanbul";
import { parseAstAsync } from "vitest/node";
import { pnpm, root } from "./toolchain.mjs";

const FLOOR = 85;
const folder = join(root, "coverage");
const counts = join(folder, "processes");

if (!process.argv.includes("--report-only")) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(counts, { recursive: true });
  const env = { ...process.env, ATTRACTOR_TEST_COVERAGE: counts };
  pnpm(["run", "pretest"], env);
  pnpm(["exec", "vitest", "run", "--coverage"], env);
  pnpm(["run", "test:browser"], env);
  pnpm(["run", "test:temporal"], env);
}

const inProcess = JSON.parse(readFileSync(join(folder, "coverage-final.json"), "utf8"));
const reached = new Set([inProcess, ...(await builtFilesCoverage())].flatMap((data) => linesOf(data, { hit: true })));
const lines = [...new Set(linesOf(inProcess, { hit: false }))];
writeFileSync(join(folder, "missed.txt"), lines.filter((line) => !reached.has(line)).join("\n"));

const packageOf = (line) => line.split("/", 2).join("/");
for (const name of new Set(lines.map(packageOf))) {
  const own = lines.filter((line) => packageOf(line) === name);
  const percent = (100 * own.filter((line) => reached.has(line)).length) / own.length;
  console.log(`${name.padEnd(20)}${percent.toFixed(1).padStart(6)}% of ${own.length} lines`);
  if (percent < FLOOR) process.exitCode = 1;
}
console.log(`The floor is ${FLOOR}%. The lines that no test ran are in coverage/missed.txt.`);

/** Each line on which a statement starts, as `path:line`; with `hit`, only those that ran. */
function linesOf(data, { hit }) {
  return Object.values(data).flatMap(({ path, statementMap, s: runs }) =>
    Object.entries(statementMap)
      .filter(([id]) => !hit || runs[id] > 0)
      .map(([, { start }]) => `${relative(root, path)}:${start.line}`),
  );
}

async function builtFilesCoverage() {
  const byFile = new Map();
  for (const name of readdirSync(counts)) {
    for (const script of scriptsIn(join(counts, name))) {
      const file = script.url.startsWith("file:") ? fileURLToPath(script.url) : script.url;
      if (!/^(apps|packages)\/\w+\/dist\//.test(relative(root, file)) || !existsSync(file)) continue;
      byFile.set(file, mergeScriptCovs([script, byFile.get(file) ?? []].flat()));
    }
  }
  const converted = [];
  for (const [file, { functions }] of byFile) {
    const code = readFileSync(file, "utf8");
    const sourceMap = sourceMapOf(file, code);
    if (!sourceMap?.sources.some((source) => !source.includes("node_modules"))) continue;
    const coverage = { url: pathToFileURL(file).href, functions };
    converted.push(await convert({ ast: parseAstAsync(code), code, coverage, sourceMap }));
  }
  return converted;
}

/** A process that was killed while it wrote its counts has left half a file. */
function scriptsIn(file) {
  try {
    return JSON.parse(readFileSync(file, "utf8")).result;
  } catch (error) {
    if (error instanceof SyntaxError) return [];
    throw error;
  }
}

function sourceMapOf(file, code) {
  const inline = /^\/\/# sourceMappingURL=data:.*base64,(.*)\s*$/m.exec(code)?.[1];
  const text = inline ? Buffer.from(inline, "base64") : existsSync(`${file}.map`) && readFileSync(`${file}.map`);
  if (!text) return undefined;
  const map = JSON.parse(text);
  return { ...map, sources: map.sources.map((source) => pathToFileURL(resolve(dirname(file), source)).href) };
}
