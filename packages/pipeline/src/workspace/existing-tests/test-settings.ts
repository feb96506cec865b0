// The part of a manifest or a build file that decides how tests run. The rest, such as its dependencies, is free.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse as parseToml } from "smol-toml";
import { blocksOf, linesOf } from "./blocks.js";

/** What one version of a file says about tests. */
interface TestSettings {
  /** Nothing may be added to these, changed or taken away. */
  readonly fixed: readonly unknown[];
  /** These must stay, and others may join them, as a workspace's members do. */
  readonly kept?: readonly unknown[];
}

/** `original` is the file before the change, for a reader that must look at the same places in both versions. */
type Reader = (text: string, original: string) => TestSettings;

const TEST_TASK = /(^|[:_-])(tests?|check|verify|ci|specs?|e2e|unit|cov|coverage)($|[:_-])/;
const RUNNER_KEYS = ["jest", "mocha", "ava", "tap", "vitest", "jasmine", "nyc", "c8", "tsd", "config"];
const GRADLE_DEPENDENCY = /^\s*(\w*(implementation|api|compile|runtime|processor)\w*|classpath|id|kapt\w*)\s*[("' ]/i;

const READERS: readonly (readonly [RegExp, Reader])[] = [
  [/^package\.json$/, packageJson],
  [/^vite\.config\./, (text) => ({ fixed: blocksOf(text, (line) => /\btest["']?\s*[:,]/.test(line)) })],
  [/^(pyproject|tox)\.toml$/, pyproject],
  [/^(setup\.cfg|tox\.ini)$/, iniFile],
  // A folder that becomes a module of its own drops out of `go test ./...`.
  [/^go\.mod$/, (text) => ({ fixed: text ? ["module"] : [] })],
  [/^go\.work$/, (text) => ({ fixed: [], kept: text.match(/(?<=\s)\.\S*/g) ?? [] })],
  [/^Cargo\.toml$/, cargoToml],
  [/^pom\.xml$/, pomXml],
  [/\.gradle(\.kts)?$|^gradle\.properties$/, gradleScript],
  [/^Rakefile$|\.rake$/, (text) => ({ fixed: blocksOf(text, isRakeTestTask) })],
  [/^(GNUmakefile|[Mm]akefile|[Jj]ustfile)$/, makefile],
];

function readerOf(path: string): Reader | undefined {
  return READERS.find(([name]) => name.test(posix.basename(path)))?.[1];
}

/** Whether a file of this name can say how tests run, among other things. */
export function isManifest(path: string): boolean {
  return readerOf(path) !== undefined;
}

/** Whether this version of a manifest says anything about tests. */
export function hasTestSettings(path: string, text: string): boolean {
  const { fixed, kept = [] } = settingsOf(path, text, text);
  return fixed.length + kept.length > 0;
}

/** Whether two versions of a manifest run the same tests in the same way. A file that is missing is empty. */
export function keepsTestSettings(path: string, before: string, after: string): boolean {
  const [was, is] = [settingsOf(path, before, before), settingsOf(path, after, before)];
  const stays = (item: unknown): boolean => is.kept?.some((other) => isDeepStrictEqual(item, other)) ?? false;
  return isDeepStrictEqual(was.fixed, is.fixed) && (was.kept ?? []).every(stays);
}

/** The files that a manifest's test scripts run or load, from its folder. The program under test is not among them. */
export function filesRunBy(path: string, text: string): string[] {
  const words = JSON.stringify(settingsOf(path, text, text).fixed)
    .replace(/\\[nt"]|<rootDir>\//g, " ")
    .split(/[^\w./@-]+/);
  const isTooling = /^(scripts?|tools?|tasks)\/|\.sh$|(^|[/._-])(tests?|check|verify|setup(?!\.py)|config|conf)[._-]/;
  const isGiven = (word: string, at: number): boolean =>
    /^(node|tsx|ts-node|bash|sh|python3?|ruby|-c|--config|-r|--require|--import|setupFiles\w*)$/.test(
      words[at - 1] ?? "",
    ) || word.startsWith("./");
  return words
    .filter(isGiven)
    .map((word) => posix.normalize(word))
    .filter((file) => isTooling.test(file) && !/^(src|lib)\/(?!.*(test|setup))/i.test(file));
}

function settingsOf(path: string, text: string, original: string): TestSettings {
  try {
    return readerOf(path)?.(text.replace(/^\uFEFF/, ""), original.replace(/^\uFEFF/, "")) ?? { fixed: [] };
  } catch {
    // Nobody can say which part of a malformed file matters.
    return { fixed: [text] };
  }
}

function packageJson(text: string, original: string): TestSettings {
  const manifest: unknown = JSON.parse(text || "{}");
  const scripts = tableAt(JSON.parse(original || "{}"), "scripts");
  const names = Object.keys(scripts);
  const reached = new Set(["test", ...names.filter((name) => TEST_TASK.test(name))]);
  for (const name of reached) {
    for (const hook of [`pre${name}`, `post${name}`]) if (hook in scripts) reached.add(hook);
    for (const called of scriptsCalledBy(String(scripts[name] ?? ""), names)) reached.add(called);
  }
  const withHooks = [...reached].flatMap((name) => [`pre${name}`, name, `post${name}`]);
  const now = tableAt(manifest, "scripts");
  // What `npm init` writes is no test.
  const commands = withHooks.filter((name) => name in now && !String(now[name]).includes("no test specified"));
  return {
    fixed: [...commands.map((name) => [name, now[name]]), ...valuesAt(manifest, ...RUNNER_KEYS)],
    kept: listAt(manifest, "workspaces"),
  };
}

function scriptsCalledBy(command: string, names: readonly string[]): string[] {
  const calls = command.match(/\b(npm|pnpm|yarn|bun|npm-run-all2?|run-[sp]|concurrently|turbo|node --run)\b[^&|;]*/g);
  const words = (calls ?? []).flatMap((call) => call.split(/[\s"']+/)).map((word) => word.replace(/^p?npm:/, ""));
  const standsFor = (word: string, name: string): boolean =>
    word === name || (word.endsWith("*") && name.startsWith(word.replace(/\*+$/, "")));
  return names.filter((name) => words.some((word) => standsFor(word, name)));
}

function pyproject(text: string): TestSettings {
  const project = parseToml(text);
  const tables = ["tool.pytest", "tool.coverage", "project.entry-points.pytest11", "tool.poetry.plugins.pytest11"];
  const tox = ["tool.tox.", ""].flatMap((prefix) => [`${prefix}env_list`, `${prefix}env_run_base.commands`]);
  const environments = Object.keys(tableAt(project, "tool.hatch.envs"));
  const taskTables = [
    "tool.pdm.scripts",
    "tool.poe.tasks",
    ...environments.map((env) => `tool.hatch.envs.${env}.scripts`),
  ];
  const tasks = taskTables.flatMap((path) => Object.entries(tableAt(project, path)));
  return {
    fixed: valuesAt(project, ...tables, ...tox, "tool.tox.legacy_tox_ini"),
    kept: tasks.filter(([name]) => TEST_TASK.test(name)),
  };
}

function iniFile(text: string): TestSettings {
  const sections = text
    .split(/^(?=\[)/m)
    .filter((section) => /^\[(tool:pytest|pytest|tox|testenv|coverage:)/.test(section));
  const entries = sections.flatMap((section) => blocksOf(section, (line) => !/^\s*[#;]/.test(line)));
  return { fixed: entries.filter((entry) => !/^(deps|extras|dependency_groups)\s*=/.test(entry)) };
}

function cargoToml(text: string): TestSettings {
  const crate = parseToml(text);
  const switches = ["test", "doctest", "harness", "required-features"];
  const targets = ["bin", "test", "example"].flatMap((kind) => listAt(crate, kind));
  const tests = listAt(crate, "test");
  const isSwitched = (target: unknown): boolean =>
    valuesAt(target, ...(tests.includes(target) ? switches : switches.slice(0, -1))).length > 0;
  return {
    fixed: [
      ...valuesAt(crate, "package.autotests", "profile.test", "workspace.default-members", "workspace.exclude"),
      ...valuesAt(crate, ...switches.map((name) => `lib.${name}`)),
      ...targets.filter(isSwitched),
    ],
    kept: [...tests, ...listAt(crate, "workspace.members"), ...listAt(crate, "features.default")],
  };
}

function pomXml(text: string): TestSettings {
  const xml = text.replace(/<!--[\s\S]*?-->/g, "").replace(/>\s+</g, "><");
  const all = (pattern: RegExp): string[] => xml.match(pattern) ?? [];
  const plugins = all(/<plugin>[\s\S]*?<\/plugin>/g).filter((plugin) =>
    /surefire|failsafe|jacoco|testCompile/.test(plugin),
  );
  const properties = all(
    /<(skip\w*|maven\.test\.[\w.]+|(surefire|failsafe)\.(?!version)[\w.]+|test(SourceDirectory|FailureIgnore|Excludes|Includes)?|groups|excludedGroups|argLine)>[\s\S]*?<\/\1>/g,
  );
  return { fixed: [...plugins, ...properties, ...all(/<packaging>pom</g)], kept: all(/<module>[^<]*/g) };
}

function gradleScript(text: string): TestSettings {
  const code = text.replace(/^\s*(\/\/|\/?\*|#).*/gm, "");
  const isAboutTests = (line: string): boolean =>
    /\btest(s|ing)?\b|\btest[A-Z]|Test\b|useJUnit|excludedTaskNames/.test(line) && !GRADLE_DEPENDENCY.test(line);
  const includes = blocksOf(code, (line) => /^include\b/.test(line)).flatMap(
    (block) => block.match(/["'].*?["']/g) ?? [],
  );
  return { fixed: blocksOf(code, (line) => isAboutTests(line) && !/^include\b/.test(line)), kept: includes };
}

function isRakeTestTask(line: string): boolean {
  return /TestTask|RSpec::|Cucumber::|^\s*(task|namespace)\b.*\b(test|spec|default)\b|Task\[.*(test|spec)|^(exit|abort)\b/.test(
    line,
  );
}

function makefile(text: string): TestSettings {
  const isTestRule = (line: string): boolean => {
    const targets = /^([^\s#:=][^:=]*):(?!=)/.exec(line)?.[1] ?? "";
    return targets.split(/\s+/).some((target) => TEST_TASK.test(target) || target === ".IGNORE");
  };
  const rules = blocksOf(text, isTestRule);
  const variables = new Set(["SHELL", ".SHELLFLAGS", "MAKEFLAGS"]);
  // The first word of a recipe is the runner. Other variables are often lists of sources, which must be able to grow.
  for (const line of rules.flatMap(linesOf))
    for (const [whole, name = ""] of line.matchAll(/(?:^\s+[@-]*)?\$[({](\w+)/g))
      if (!whole.startsWith("$") || /test/i.test(name)) variables.add(name);
  const setsOne = (line: string): boolean =>
    variables.has(/^(?:export |override )?([\w.]+)\s*[:?+]*=/.exec(line)?.[1] ?? "");
  return { fixed: [...rules, ...blocksOf(text, setsOne)] };
}

function valueAt(data: unknown, path: string): unknown {
  return path.split(".").reduce((value, key) => (isTable(value) ? value[key] : undefined), data);
}

/** Those of these keys that are set, each with its value. */
function valuesAt(data: unknown, ...paths: string[]): unknown[] {
  return paths.map((path) => [path, valueAt(data, path)]).filter(([, value]) => value !== undefined);
}

function tableAt(data: unknown, path: string): Record<string, unknown> {
  const value = valueAt(data, path);
  return isTable(value) ? value : {};
}

function listAt(data: unknown, path: string): unknown[] {
  const value = valueAt(data, path);
  return Array.isArray(value) ? value : [];
}

function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
