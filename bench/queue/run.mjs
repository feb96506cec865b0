// What a queue adds to items that only wait and edit a file, in a repository with 200 MB of dependencies.
// Usage: pnpm bench queue [a land_command]
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";

const ITEMS = 100;
const AT_A_TIME = 8;
const WAIT_S = 5;
const PACKAGES = 500;
const FILES_IN_A_PACKAGE = 40;
const FILE_BYTES = 10_000;
const REMOVAL_LIMIT_MS = 600_000;
const COMMAND = join(import.meta.dirname, "../../apps/cli/dist/attractor.js");

const root = realpathSync(mkdtempSync(join(tmpdir(), "attractor-bench-")));
const cwd = join(root, "project");
const env = { PATH: process.env.PATH, HOME: root, ATTRACTOR_HOME: join(root, "home") };

function bash(script, ...args) {
  const { status, stdout, stderr } = spawnSync("bash", ["-ec", script, "bash", ...args], {
    cwd,
    env,
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

function write(path, content) {
  mkdirSync(dirname(join(cwd, path)), { recursive: true });
  writeFileSync(join(cwd, path), content);
}

function makeProject() {
  for (let number = 0; number < PACKAGES; number++) {
    for (let file = 0; file < FILES_IN_A_PACKAGE; file++)
      write(`node_modules/package${number}/lib${file % 4}/file${file}.js`, randomBytes(FILE_BYTES));
  }
  for (let file = 0; file < ITEMS; file++) write(`src/part${file % 10}/file${file}.js`, "export const value = 1;\n");
  write(".gitignore", "node_modules\n");
  bash("git init -q; git add -A; git -c user.name=bench -c user.email=bench@example.com commit -qm Begin; sync");
}

try {
  makeProject();
  const gate = process.argv[2] ? `, land_command=${JSON.stringify(process.argv[2])}` : "";
  writeFileSync(
    join(root, "sweep.dot"),
    `digraph { start [shape=Mdiamond] exit [shape=Msquare] join [shape=tripleoctagon]
      find [shape=parallelogram, tool_command="git ls-files src", output_key=files]
      each [shape=component, for_each="context.files", workspace=queue, max_parallel=${AT_A_TIME}${gate}]
      edit [shape=parallelogram, tool_command="sleep ${WAIT_S}; echo '// edited' >> $item"]
      start -> find -> each -> edit -> join -> exit }`,
  );
  const timed = 'TIMEFORMAT="%R %U %S"; { time "$@" run ../sweep.dot > ../log 2>&1; } 2>&1';
  const [seconds, user, system] = bash(timed, process.execPath, COMMAND).split(" ").map(Number);
  assert.equal(Number(bash("grep -r edited src | wc -l")), ITEMS);

  const ideal = Math.ceil(ITEMS / AT_A_TIME) * WAIT_S;
  console.log(`${ITEMS} items of ${WAIT_S} s, ${AT_A_TIME} at a time, beside ${PACKAGES * FILES_IN_A_PACKAGE} files`);
  console.log(
    `time  ${seconds.toFixed(1)} s   ${(seconds / ideal).toFixed(2)} x the ideal (${ideal} s); the target is 1.3`,
  );
  console.log(`CPU   ${(user + system).toFixed(1)} s   with all the programs that it waited for`);

  const endedAt = performance.now();
  const [run] = readdirSync(join(env.ATTRACTOR_HOME, "branches"));
  const hasCopies = () => readdirSync(join(env.ATTRACTOR_HOME, "branches", run)).length > 0;
  while (hasCopies() && performance.now() - endedAt < REMOVAL_LIMIT_MS) await setTimeout(200);
  assert.ok(!hasCopies(), "The copies have not been removed.");
  console.log(
    `The copies were gone ${((performance.now() - endedAt) / 1000).toFixed(1)} s after the command had ended.`,
  );
} finally {
  rmSync(root, { recursive: true, force: true });
}
