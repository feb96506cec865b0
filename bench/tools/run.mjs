// Times the file tools in a 50,000-file repository, and measures memory under floods of output.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "tsup";

const SAMPLES = Number(process.argv[2] ?? 7);
const LIMIT_MS = 500;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const root = realpathSync(mkdtempSync(join(tmpdir(), "attractor-bench-")));
const workspace = join(root, "work");
const env = { PATH: process.env.PATH, LANG: "C.UTF-8", HOME: root };
const run = (program, ...args) =>
  execFileSync(program, args, { cwd: workspace, env, maxBuffer: 1e9, stdio: ["ignore", "pipe", "inherit"] });

// The library is bundled as the CLI bundles it, so the figures are those that users get.
await build({
  config: false,
  silent: true,
  entry: { agent: here("../../packages/agent/src/index.ts") },
  tsconfig: here("../../tsconfig.json"),
  outDir: join(root, "bundle"),
  outExtension: () => ({ js: ".mjs" }),
  format: "esm",
  noExternal: [/^(?!libsql$)/],
  external: ["libsql"],
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
});
const library = pathToFileURL(join(root, "bundle/agent.mjs")).href;
const agent = await import(library);
const tools = Object.fromEntries(
  Object.values(agent.profiles).flatMap((profile) => profile.tools.map((tool) => [tool.name, tool])),
);

/** 50 packages of 20 folders of 50 files, a tenth of them tests, and 5,000 ignored files besides. */
function createRepository() {
  const source = (id) =>
    Array.from({ length: 30 }, (_, line) => `export const value_${id}_${line} = ${line};\n`).join("");
  for (let group = 0; group < 1100; group++) {
    const folder = join(
      workspace,
      group < 1000 ? `p${group % 50}/d${Math.floor(group / 50)}` : `node_modules/m${group}`,
    );
    mkdirSync(folder, { recursive: true });
    for (let file = 0; file < 50; file++) {
      writeFileSync(join(folder, `f${file}${file % 10 ? "" : ".test"}.ts`), source(group * 50 + file));
    }
  }
  writeFileSync(join(workspace, ".gitignore"), "node_modules/\n");
  run("git", "init", "-q");
}

async function time(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The median time of each piece of work. They take turns, so that other load on the machine falls on all alike. */
async function medians(...works) {
  const samples = works.map(() => []);
  for (let round = 0; round < SAMPLES; round++) {
    for (const [index, work] of works.entries()) samples[index].push(await time(() => work(round)));
  }
  return samples.map((times) => times.sort((a, b) => a - b)[SAMPLES >> 1]);
}

const row = (name, milliseconds, remark = "") =>
  console.log(`${name.padEnd(44)}${milliseconds.toFixed(0).padStart(7)} ms  ${remark}`);
const versus = (ours, theirs, peer) => `${(ours / theirs).toFixed(1)}x ${peer} (${theirs.toFixed(0)} ms)`;

async function fileTools() {
  const environment = new agent.LocalExecutionEnvironment({ workingDirectory: workspace, env });
  const context = { environment, signal: new AbortController().signal, fileVersions: new Map() };
  const file_path = "p7/d3/f1.ts";
  const patch = (round) => `*** Begin Patch\n*** Update File: ${file_path}\n@@\n+// ${round}\n*** End Patch`;
  const cases = [
    ["read_file", tools.read_file, () => ({ file_path }), /30 \| export/],
    ["read_many_files, 50 by pattern", tools.read_many_files, () => ({ paths: ["p7/d3/*"] }), /==> p7/],
    ["write_file", tools.write_file, (round) => ({ file_path: "new.txt", content: `${round}` }), /Wrote/],
    ["edit_file", tools.edit_file, (round) => ({ file_path, old_string: `= ${round};`, new_string: "= x;" }), /Made 1/],
    ["apply_patch", tools.apply_patch, (round) => ({ patch: patch(round) }), /Updated/],
    ["list_dir, recursive", tools.list_dir, () => ({ recursive: true }), /p49\//],
    ["grep, one match", tools.grep, () => ({ pattern: "value_49999_7 " }), /^[^\n]+:8:[^\n]+$/, ["value_49999_7 "]],
    ["grep, every line matches", tools.grep, () => ({ pattern: "export" }), /first 100/, ["-l", "export"]],
    ["glob, 5,000 matches", tools.glob, () => ({ pattern: "**/*.test.ts" }), /^(.*\n){4999}.*$/, ["--files"]],
    ["glob, 50,000 matches", tools.glob, () => ({ pattern: "**/*.ts" }), /f1\.ts/, ["--files"]],
  ];
  for (const [name, tool, argumentsFor, expected, ripgrep] of cases) {
    const call = async (round) =>
      assert.match((await tool.prepare(argumentsFor(round)).invocation.run(context)).output, expected);
    const [ours, bare] = await medians(call, () => ripgrep && run("rg", ...ripgrep));
    row(name, ours, `${ripgrep ? versus(ours, bare, "bare rg") : ""}${ours > LIMIT_MS ? `  OVER ${LIMIT_MS} ms` : ""}`);
  }
  const withoutRipgrep = new agent.LocalExecutionEnvironment({
    workingDirectory: workspace,
    env: { PATH: "/nowhere" },
  });
  row("grep, one match, without ripgrep (once)", await time(() => withoutRipgrep.grep("value_49999_7 ", ".")));
}

async function commands() {
  const kinds = ["off", ...((await agent.probeSandbox("os")).available ? ["os"] : [])];
  for (const sandbox of kinds) {
    const environment = await agent.createEnvironment({ workingDirectory: workspace, env, sandbox });
    const [ours, bare] = await medians(
      () => environment.execCommand("true", { timeoutMs: 10_000 }),
      () => run("bash", "-c", "true"),
    );
    row(`an empty command, sandbox ${sandbox}`, ours, versus(ours, bare, "bare bash"));
    await environment.cleanup();
  }
}

/** The peak memory of a new process in which the shell tool runs one command. */
function peakMegabytes(outputBytes) {
  const program = `
    import { LocalExecutionEnvironment, profiles } from ${JSON.stringify(library)};
    const shellTool = profiles.anthropic.tools.find(({ name }) => name === "shell");
    const environment = new LocalExecutionEnvironment();
    const context = { environment, signal: new AbortController().signal, fileVersions: new Map(), onOutput() {} };
    const { output } = await shellTool.prepare({ command: "yes | head -c ${outputBytes}" }).invocation.run(context);
    if (!output.includes("truncated from ${outputBytes} bytes")) throw new Error(output.slice(-300));
    await environment.cleanup();
    console.log(process.resourceUsage().maxRSS / 1024);`;
  return Number(run(process.execPath, "--input-type=module", "-e", program));
}

try {
  createRepository();
  console.log(`Medians of ${SAMPLES}, in a repository of 50,000 files`);
  await fileTools();
  await commands();
  for (const megabytes of [1, 100, 1000, 4000]) {
    console.log(
      `${`peak memory, ${megabytes} MB of output`.padEnd(44)}${peakMegabytes(megabytes * 1e6)
        .toFixed(0)
        .padStart(7)} MB`,
    );
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
