// check-layers [package...]: fails if folders import each other, or if a layer imports from one above it.
// Imports of types count. Those of tests and of a package's entries do not.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, posix, sep } from "node:path";
import { root } from "./toolchain.mjs";

/** The folders of a package's `src`, from the bottom up. `*` stands for the files beside them. */
const LAYERS = {
  "packages/pipeline": ["language", "engine", "record", "workspace", "stages", "runs", "analysis", "*"],
};

const require = createRequire(import.meta.url);
const { preProcessFile } = require("typescript");
const exported = new Set(Object.values(require("../tsconfig.json").compilerOptions.paths).flat().map(posix.normalize));

const packages = chosenPackages(process.argv.slice(2));
const problems = packages.flatMap(problemsIn);
for (const problem of problems) console.error(`${problem}\n`);
if (problems.length > 0) process.exitCode = 1;
else console.log(`The folders of ${packages.map((path) => basename(path)).join(", ")} are in layers.`);

function chosenPackages(names) {
  const all = ["packages", "apps"]
    .flatMap((group) => readdirSync(join(root, group)).map((name) => `${group}/${name}`))
    .filter((path) => existsSync(join(root, path, "src")));
  if (names.length === 0) return all;
  return names.map((name) => {
    const found = all.find((path) => basename(path) === basename(name));
    if (found) return found;
    console.error(`There is no package "${name}". Choose from: ${all.map((path) => basename(path)).join(", ")}.`);
    return process.exit(2);
  });
}

function problemsIn(path) {
  const source = `${path}/src`;
  const layers = LAYERS[path];
  const edges = edgesOf(withoutEntries(importsIn(source)));
  const rank = (folder) => layers.indexOf(posix.relative(source, folder));
  const upward = edges.filter(({ from, to }) => layers && rank(from) >= 0 && rank(to) > rank(from));
  const parts = new Set(edges.filter(({ parent }) => parent === source).flatMap(({ from, to }) => [from, to]));
  const strays = [...parts].filter((part) => layers && rank(part) < 0);
  return [
    ...strays.map((part) => `${part} is in none of the layers: ${layers.join(", ")}.`),
    ...upward.map((edge) => describe(`${edge.from} imports from ${basename(edge.to)}, a layer above it`, edge)),
    ...cyclesIn(edges.filter((edge) => !upward.includes(edge))),
  ];
}

/** Every import of one source file by another, static or dynamic. */
function importsIn(source) {
  return readdirSync(join(root, source), { recursive: true })
    .filter((name) => /\.tsx?$/.test(name) && !/\.test(-d)?\.tsx?$/.test(name))
    .map((name) => posix.join(source, ...name.split(sep)))
    .sort()
    .flatMap((file) => {
      const text = readFileSync(join(root, file), "utf8");
      return preProcessFile(text)
        .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
        .map(({ fileName, pos }) => ({
          file,
          line: text.slice(0, pos).split("\n").length,
          target: posix.join(file, "..", fileName),
        }));
    })
    .filter(({ target }) => target.startsWith(`${source}/`));
}

/** An entry is a file that nothing in its package imports, or an exported one that only other entries do. */
function withoutEntries(imports) {
  const stem = (path) => path.replace(/\.[jt]sx?$/, "");
  const importers = groupBy(imports, ({ target }) => stem(target));
  const isImported = (file) => importers.has(stem(file));
  const isEntry = (file) =>
    !isImported(file) || (exported.has(file) && importers.get(stem(file)).every((by) => !isImported(by.file)));
  return imports.filter(({ file }) => !isEntry(file));
}

/** An import is an edge in the deepest folder that holds both files: between its subfolders, or its own files (`*`). */
function edgesOf(imports) {
  const placed = imports.map((found) => {
    const [from, to] = [found.file, found.target].map((path) => [...posix.dirname(path).split("/"), "*"]);
    const depth = from.findIndex((name, index) => name !== to[index] || name === "*");
    const prefix = (names, length) => names.slice(0, length).join("/");
    return { found, parent: prefix(from, depth), from: prefix(from, depth + 1), to: prefix(to, depth + 1) };
  });
  const crossing = placed.filter(({ from, to }) => from !== to);
  return [...groupBy(crossing, ({ from, to }) => `${from} ${to}`).values()].map((group) => {
    const [{ parent, from, to }] = group;
    return { parent, from, to, imports: group.map(({ found }) => found) };
  });
}

/** Edges are accepted from the most used down, so each cycle is blamed on its edge with the fewest imports. */
function cyclesIn(edges) {
  const accepted = [];
  return edges
    .toSorted((one, other) => other.imports.length - one.imports.length)
    .flatMap((edge) => {
      const wayBack = shortestPath(accepted, edge.to, edge.from);
      if (!wayBack) accepted.push(edge);
      const cycle = wayBack && [edge.from, ...wayBack].map((part) => basename(part)).join(" -> ");
      return cycle ? [describe(`${edge.parent} has the cycle ${cycle}, closed by`, edge)] : [];
    });
}

function shortestPath(edges, start, end) {
  const paths = new Map([[start, [start]]]);
  for (const [part, path] of paths) {
    for (const { from, to } of edges) if (from === part && !paths.has(to)) paths.set(to, [...path, to]);
  }
  return paths.get(end);
}

function describe(problem, { parent, imports }) {
  const lines = imports.map(({ file, line, target }) => `  ${file}:${line} -> ${posix.relative(parent, target)}`);
  return [`${problem}:`, ...lines].join("\n");
}

/** `Map.groupBy`, which Node 20 lacks. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}
