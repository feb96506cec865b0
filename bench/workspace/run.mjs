// What snapshots and copies cost in time and disk, each as a ratio to git on the same files.
// Usage: pnpm bench workspace [the absolute path of a repository, of which a clone is measured as well]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

const SAMPLES = 5;
const AGENT = new URL("../../packages/agent/dist/index.js", import.meta.url).href;

const PIPELINE = new URL("../../packages/pipeline/dist/index.js", import.meta.url).href;

const root = realpathSync(mkdtempSync(join(tmpdir(), "attractor-bench-")));
const env = { PATH: process.env.PATH, HOME: root };
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8", maxBuffer: 1 << 30 });
const git = (cwd, ...args) =>
  run(cwd, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args);
const megabytes = (folder) => Number.parseInt(run(root, "du", "-sk", folder), 10) / 1024;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const row = (name, figure, comparison = "") => console.log(`${name.padEnd(52)}${figure.padStart(10)}   ${comparison}`);
const ms = (value) => `${value.toFixed(value < 10 ? 1 : 0)} ms`;
const ratio = (ours, theirs, name, target) =>
  `${(ours / theirs).toFixed(2)} x ${name} (${ms(theirs)}); the target is ${target}`;

function time(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** Runs code in a new process, as a run is, and gives what it returns. `timed` is the time since the package was loaded. */
function inNewProcess(options, code) {
  const script = `const { Snapshots } = await import(${JSON.stringify(AGENT)});
    const start = performance.now(), timed = () => performance.now() - start;
    const snapshots = await Snapshots.open(${JSON.stringify(options)});
    console.log(JSON.stringify(await (async () => { ${code} })()));`;
  return JSON.parse(run(root, process.execPath, "--input-type=module", "-e", script));
}

let runs = 0;
/** What a run of one stage does: it opens the store, and takes a snapshot before the stage and one after. */
function oneRun(home, workspace) {
  const code = "await snapshots.take(); const id = await snapshots.take(); return { id, time: timed() };";
  return inNewProcess({ home, owner: `run${++runs}`, workspace }, code);
}

function repositoryOf(name, folders) {
  const workspace = join(root, name);
  for (let folder = 0; folder < folders; folder++) {
    const path = join(workspace, `package${folder % 20}`, `folder${folder}`);
    mkdirSync(path, { recursive: true });
    for (let file = 0; file < 100; file++)
      writeFileSync(join(path, `file${file}.ts`), `export const value_${folder}_${file} = 1;\n`.repeat(8));
  }
  git(workspace, "init", "-q");
  git(workspace, "add", "-A");
  git(workspace, "commit", "-qm", "Add files");
  return workspace;
}

async function measure(workspace) {
  const files = git(workspace, "ls-files", "-z").split("\0").slice(0, -1);
  const home = mkdtempSync(join(root, "home-"));
  // Neither git nor a snapshot trusts the times of a file that has only just been written.
  await setTimeout(2100);
  git(workspace, "status");
  git(root, "init", "-q", "--bare", `${home}.git`);
  const add = time(() => git(workspace, `--git-dir=${home}.git`, "--work-tree=.", "add", "-A"));
  console.log(
    `\n${files.length.toLocaleString("en-US")} files, ${(megabytes(workspace) - megabytes(join(workspace, ".git"))).toFixed(0)} MB`,
  );
  if (!git(workspace, "count-objects").startsWith("0 ")) {
    const { time } = oneRun(`${home}-loose`, workspace);
    row("the first run, before git has packed its objects", ms(time), ratio(time, add, "git add -A", 0.25));
    git(workspace, "gc", "-q");
  }
  const first = oneRun(home, workspace);
  const firstOwner = `run${runs}`;
  row("the first run", ms(first.time), ratio(first.time, add, "git add -A", 0.25));

  const before = megabytes(home);
  const samples = Array.from({ length: SAMPLES }, () => [
    oneRun(home, workspace).time,
    time(() => git(workspace, "status", "-s")),
  ]);
  const [further, status] = [0, 1].map((side) => median(samples.map((pair) => pair[side])));
  row("a further run", ms(further), ratio(further, status, "git status", "4 on 50,000 files"));
  row("what a further run adds", `${((megabytes(home) - before) / SAMPLES).toFixed(3)} MB`, "the target is 1 MB");

  copies(workspace);

  const block = randomBytes(1 << 24);
  for (let part = 0; part < 64; part++) appendFileSync(join(workspace, "large.bin"), block);
  row(
    "what an untracked file of 1 GB adds to a run",
    ms(Math.max(0, oneRun(home, workspace).time - further)),
    "the target is 1 s",
  );
  rmSync(join(workspace, "large.bin"));

  // The first snapshot has only borrowed its files from the repository.
  git(workspace, "gc", "-q", "--prune=now");
  for (const name of [".git", files[0]]) rmSync(join(workspace, name), { recursive: true });
  inNewProcess({ home, owner: firstOwner, workspace }, `return snapshots.restore("${first.id}");`);
  assert.equal(git(workspace, "status", "-s"), "");
  row("restored after git gc and rm -rf .git", "yes");
}

/**
 * Runs branches one after another, each of which edits a file and adds one. From a branch's start to its stage's first
 * output, the copy is taken from the branch before and made ready, with the snapshots of both.
 */
function copies(workspace) {
  const home = mkdtempSync(join(root, "home-"));
  const file = git(workspace, "ls-files", "-z").split("\0")[0];
  const ids = Array.from({ length: 2 * SAMPLES + 2 }, (_, index) => `b${index}`).join(" ");
  const source = `digraph { start [shape=Mdiamond] exit [shape=Msquare] join [shape=tripleoctagon]
    fan [shape=component, workspace=pick, max_parallel=1]
    node [shape=parallelogram, tool_command="date +%s%3N >> $TIMES; echo >> '${file}'; touch new"] ${ids}
    start -> fan -> {${ids}} -> join -> exit }`;
  const script = `const { runPipeline } = await import(${JSON.stringify(PIPELINE)});
    const starts = [], onEvent = ({ type }) => type === "branch_started" && starts.push(Date.now());
    const options = { cwd: ${JSON.stringify(workspace)}, store: ${JSON.stringify(home)}, onEvent };
    const { status } = await runPipeline(${JSON.stringify(source.replace("$TIMES", `${home}.times`))}, options);
    console.log(JSON.stringify({ status, starts }));`;
  const { status, starts } = JSON.parse(run(root, process.execPath, "--input-type=module", "-e", script));
  assert.equal(status, "success");
  const began = readFileSync(`${home}.times`, "utf8").trim().split("\n");
  const [first, ...later] = starts.map((start, index) => Number(began[index]) - start);
  git(workspace, "checkout", "-q", ".");
  rmSync(join(workspace, "new"));

  const adds = Array.from({ length: 3 }, () => {
    const taken = time(() => git(workspace, "worktree", "add", "-q", "--detach", `${home}.tree`));
    git(workspace, "worktree", "remove", "--force", `${home}.tree`);
    return taken;
  });
  const [reused, add] = [median(later), median(adds)];
  row("a new copy for a branch", ms(first), `${(first / add).toFixed(2)} x git worktree add`);
  row("a copy made ready for its next branch", ms(reused), ratio(reused, add, "git worktree add", 0.25));
}

async function smallProject() {
  const workspace = repositoryOf("small", 2);
  await setTimeout(100);
  const code = `const times = [];
    for (let sample = 0; sample < 51; sample++) { const from = timed(); await snapshots.take(); times.push(timed() - from); }
    return times;`;
  const ours = median(inNewProcess({ home: join(root, "home"), owner: "session", workspace }, code));
  const status = median(Array.from({ length: 21 }, () => time(() => git(workspace, "status", "-s"))));
  console.log("200 files");
  row("a snapshot with nothing changed", ms(ours), `${(ours / status).toFixed(2)} x git status (${ms(status)})`);
}

try {
  await smallProject();
  await measure(repositoryOf("many", 500));
  if (process.argv[2]) {
    git(root, "clone", "-q", "--no-hardlinks", process.argv[2], "real");
    await measure(join(root, "real"));
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
