import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startScriptedServer } from "@attractor/llm/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { hasProgram } from "../../../../test/machine.js";
import { createScratch } from "../../test/scratch.js";

const tool = (id, command) => `${id} [shape=parallelogram, tool_command=${JSON.stringify(command)}]\n`;
const chain = (...commands) =>
  `${commands.map((command, n) => (command === GATE ? `s${n} [shape=hexagon]\n` : tool(`s${n}`, command))).join("")}
   start -> ${commands.map((_, n) => `s${n}`).join(" -> ")} -> exit`;
const fan = (commands, attributes = "") =>
  `fan [shape=component, workspace=merge, join_policy=all_success ${attributes}] join [shape=tripleoctagon]
   ${commands.map((command, n) => tool(`b${n}`, command)).join("")}
   start -> fan -> {${commands.map((_, n) => `b${n}`).join(" ")}} -> join -> exit`;
const GATE = "a gate";
const SUBMODULE = `git init -q ../lib; (cd ../lib; echo v1 > l; git add .; git commit -qm l)
  git submodule -q add ../lib lib; git commit -qm lib`;
const CONFLICT = "git checkout -qb side HEAD~; echo side > f; git commit -qam side; git checkout -q main";

/** A repository whose second commit changes `f` from "zero" to "one". `script` runs last. */
function repository(files = {}, script = "") {
  const scratch = createScratch(files);
  const { root, cwd, env, home } = scratch;
  const sh = (text) => execFileSync("bash", ["-ec", text], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
  writeFileSync(
    join(root, ".gitconfig"),
    '[user]\nname = t\nemail = t@example.com\n[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n',
  );
  sh(`git init -q; echo zero > f; git add -A; git commit -qm zero; echo one > f; git commit -qam one\n${script}`);
  async function attractor(...args) {
    const { code, lines, stderr } = await scratch.run(...args, "--json");
    const { runId, status, reason = stderr } = lines.at(-1) ?? {};
    const branch = `attractor/${runId}`;
    const show = (file) => sh(`git show ${branch}:${file}`);
    return { code, runId, status, reason, branch, show, lines, copy: join(home, "worktrees", runId ?? "") };
  }
  function run(body, ...flags) {
    writeFileSync(join(root, "p.dot"), `digraph { start [shape=Mdiamond] exit [shape=Msquare]\n${body} }`);
    return attractor("run", "../p.dot", ...flags);
  }
  const resume = ({ runId }) => attractor("resume", runId, "--auto-approve");
  return { ...scratch, sh, run, resume, rm: (...args) => scratch.run("rm", ...args) };
}

const succeeded = (result) => expect(result.status, result.reason).toBe("success");

describe("a worktree", () => {
  it("keeps the user's refs, stash and index from a stage, whatever a hook has set", async () => {
    const { sh, run, env, cwd } = repository({}, "git branch mine; git tag v1; echo mine > f; git stash -q");
    const state = () => sh("git rev-parse main mine v1 stash; git ls-files");
    const before = state();
    Object.assign(env, { GIT_DIR: join(cwd, ".git"), GIT_INDEX_FILE: join(cwd, ".git/index") });
    const command = "git branch -D mine; git tag -d v1; git stash clear; touch new; git add new; git commit -m new";
    succeeded(await run(chain(command), "--worktree"));
    succeeded(await run(fan([command, "true"])));
    expect(state()).toBe(before);
  });

  it.each([
    ["an older commit", "git checkout -q HEAD~"],
    ["an orphan branch", "git checkout -q --orphan other"],
    ["rewritten history", "git reset -q --soft HEAD~2"],
    ["a lock that git left", "touch -d '1 minute ago' .git/index.lock"],
    ["a file that git was told not to look at", "git update-index --assume-unchanged f"],
    ["a new repository", "git init -q app; git init -q app/inner; touch app/inner/a app/.env"],
    [
      "a new repository that was added",
      "git init -q app; cd app; touch a; git add a; git commit -m a; cd ..; git add app",
    ],
  ])("has on its branch what it holds after %s", async (_, command) => {
    const { sh, run } = repository({ ".gitignore": ".env\n" });
    const result = await run(chain("touch first", command, "echo last > f"), "--worktree");
    succeeded(result);
    sh(`git checkout -q ${result.branch}; diff -r -x .git -x .env . ${result.copy}; test ! -e app/.env`);
    expect(result.show("f")).toBe("last");
  });

  it.each([
    ["left as they are", "git merge side || true"],
    ["added with their markers", "git merge side || git add -A"],
  ])("pauses over conflicts that are %s, and goes on when they are resolved", async (_, command) => {
    const { sh, run, resume } = repository({}, CONFLICT);
    const paused = await run(chain(command), "--worktree");
    expect(paused).toMatchObject({ status: "paused", reason: expect.stringContaining("has conflicts in f.") });
    expect(paused.show("f")).toBe("one");
    writeFileSync(join(paused.copy, "f"), "both\n");
    succeeded(await resume(paused));
    expect(paused.show("f")).toBe("both");
    sh(`git merge-base --is-ancestor side ${paused.branch}`);
  });

  it("merges what the user commits to its branch, and moves their checkout of it on", async () => {
    const { sh, run, resume } = repository();
    const paused = await run(chain("touch first", GATE, "touch second"), "--worktree");
    sh(`git checkout -q ${paused.branch}; touch mine; git add mine; git commit -qm mine; echo draft > f`);
    succeeded(await resume(paused));
    expect(sh("git ls-files").split("\n")).toEqual(["f", "first", "mine", "second"]);
    expect(sh("git status --short; cat f")).toBe("M f\ndraft");
  });

  it.each([
    ["an edit", [GATE, "echo run > f"], "", /is checked out in/],
    ["a commit", ["echo run > f", GATE], "git commit -qam mine", /commits of yours that do not merge/],
  ])("pauses rather than overwrite %s of the user's on its branch", async (_, stages, commit, reason) => {
    const { sh, run, resume, read } = repository();
    const paused = await run(chain(...stages), "--worktree");
    sh(`git checkout -qB ${paused.branch}; echo mine > f; ${commit}`);
    expect(await resume(paused)).toMatchObject({ status: "paused", reason: expect.stringMatching(reason) });
    expect(read("f")).toBe("mine\n");
    sh("git branch -m mine");
    succeeded(await resume(paused));
    expect(paused.show("f")).toBe("run");
  });

  it("brings an edit in a submodule to the user", async () => {
    const { sh, run, read, rm } = repository({}, SUBMODULE);
    const result = await run(chain("grep v1 lib/l; echo v2 > lib/l", "echo v3 >> lib/l"), "--worktree");
    succeeded(result);
    expect(read("lib/l")).toBe("v1\n");
    expect(await rm(result.runId)).toMatchObject({ code: 0, stderr: "" });
    sh(`git merge -q ${result.branch}; git submodule -q update`);
    expect(read("lib/l")).toBe("v2\nv3\n");
  });

  it("runs no program that a stage named in a submodule's settings", async () => {
    const { run, root } = repository({}, SUBMODULE);
    const command = `cd lib; git config filter.x.clean 'touch ${root}/ran; cat'; echo '* filter=x' > .gitattributes; echo v2 > l`;
    expect((await run(chain(command), "--worktree")).status).toBe("paused");
    expect(existsSync(join(root, "ran"))).toBe(false);
  });

  it("is as sparse as the checkout", async () => {
    const { run } = repository({ "in/a": "", "out/b": "kept" }, "git sparse-checkout set in");
    const result = await run(chain("test -e in/a; test ! -e out; mkdir new; echo made > new/c"), "--worktree");
    succeeded(result);
    expect({ outside: result.show("out/b"), made: result.show("new/c") }).toEqual({ outside: "kept", made: "made" });
  });

  it.runIf(hasProgram("git-lfs"))("has its LFS files, and gives the user the new ones", async () => {
    const { sh, run, rm } = repository(
      {},
      "git lfs install --local; git lfs track '*.bin'; echo old > a.bin; git add .; git commit -qm lfs",
    );
    const result = await run(chain("grep old a.bin; echo new > b.bin"), "--worktree");
    succeeded(result);
    expect(result.show("b.bin")).toContain("oid sha256:");
    await rm(result.runId);
    expect(sh(`git merge -q ${result.branch}; cat b.bin`)).toBe("new");
  });

  it.each([
    ["a filter cannot check a file out", "git config filter.x.smudge false", "", /smudge filter x failed/],
    [
      "a filter cannot store a file",
      `git config filter.x.clean 'test -e .git/key && cat'; touch .git/key`,
      "",
      /clean filter 'x' failed/,
    ],
    ["its setup fails", "", 'setup="echo no network >&2; exit 7"', /status 7.*no network/s],
    ["git calls the repository unsafe", "", "", /dubious ownership/, { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" }],
  ])("is refused, and leaves nothing, if %s", async (_, script, attributes, words, variables = {}) => {
    const { sh, run, env, home } = repository({ ".gitattributes": "f filter=x\n" }, script);
    Object.assign(env, variables);
    expect(await run(`${attributes}\n${chain("true")}`, "--worktree")).toMatchObject({
      code: 2,
      reason: expect.stringMatching(words),
    });
    expect(sh(`ls .git/refs/heads; ls -A ${home}/worktrees ${home}/runs 2>/dev/null | grep -v '^/' || true`)).toBe(
      "main",
    );
  });

  it.each([
    ["an ignored deliverable", "mkdir out; touch out/report.md", "out/report.md"],
    ["a new repository's history", "git init -q app; touch app/a", "app/.git"],
    ["a stash", "echo two > f; git stash", ".git"],
  ])("is not removed while it alone has %s", async (_, command, path) => {
    const { run, rm } = repository({ ".gitignore": "out\n" });
    const { runId, copy } = await run(chain(command), "--worktree");
    expect((await rm(runId)).stderr).toContain(join(copy, path));
    expect((await rm(runId, "--force")).code).toBe(0);
    expect(existsSync(copy)).toBe(false);
  });
});

describe.each([
  ["a worktree", (run, command, more = "") => run(more + chain(command), "--worktree")],
  ["a branch's copy", (run, command, more = "") => run(more + fan([command, "true"]))],
  ["a branch's copy of a worktree", (run, command, more = "") => run(more + fan([command, "true"]), "--worktree")],
])("%s", (name, inCopy) => {
  it.runIf(hasProgram("python3")).each([".venv", "../shared-environment"])(
    "runs its own Python code with %s active",
    async (venv) => {
      const install = `python3 -m venv --without-pip ${venv}; echo $PWD/src > $(echo ${venv}/lib/*/site-packages)/calc.pth
      printf '#!%s\\nimport calc; print(calc.x)' $(cd ${venv}; pwd)/bin/python > ${venv}/bin/calc; chmod +x ${venv}/bin/calc`;
      const { run, env, cwd } = repository({ "src/calc.py": "x = 1", ".gitignore": ".venv\n__pycache__\n" }, install);
      Object.assign(env, { VIRTUAL_ENV: join(cwd, venv), PATH: `${join(cwd, venv)}/bin:${env.PATH}` });
      succeeded(await inCopy(run, "echo 'x = 22' > src/calc.py; test $(calc) = 22"));
    },
  );

  it("has odd names, and links that stay inside it", async () => {
    const script = `mkdir data; ln -s $PWD/data tracked; git add tracked; git commit -qm link
      ln -s $PWD/data ignored; echo odd > data/$'caf\\xe9'`;
    const { sh, run, cwd } = repository({ ".gitignore": "data\nignored\n" }, script);
    const result = await inCopy(run, "grep odd data/caf*; touch tracked/a ignored/b; test -e data/a -a -e data/b");
    succeeded(result);
    expect(readdirSync(join(cwd, "data"))).toHaveLength(1);
    expect(sh("git log --all --format=%s -- tracked; git status --short")).toBe("link");
  });

  it("lets a model's git work in the sandbox, in a submodule too", async () => {
    const { run, env, sh } = repository({}, SUBMODULE);
    const command =
      "git -C lib log --format=%s > seen && git log -1 --format=%s >> seen && git add seen && git commit -qm seen && git status -s >> seen";
    const server = await startScriptedServer([{ toolCalls: [{ name: "shell", arguments: { command } }] }, "Done."]);
    onTestFinished(server.close);
    Object.assign(env, server.env);
    const withModel = (body, ...flags) =>
      run(
        body.replace(/(\w+) \[[^\]]*MODEL"\]/, '$1 [prompt="Go", auto_status=true]'),
        ...flags,
        "--model",
        "claude-haiku-4-5",
      );
    const result = await inCopy(withModel, "MODEL");
    succeeded(result);
    expect(name.includes("worktree") ? result.show("seen") : sh("cat seen")).toBe("l\nlib");
  });
});

describe("branches' copies", () => {
  it("are reused, and show a branch nothing of the one before", async () => {
    const files = {
      ".gitignore": "node_modules\nout\n",
      "node_modules/dep/a": "a",
      "x/same": "x",
      "y/same": "y",
      "d/e": "",
    };
    const { run, sh, cwd, root } = repository(files, SUBMODULE);
    const isFresh = `diff -r -x .git . ${cwd}; test -z "$(git status -s; git stash list; git tag; git -C lib tag)"; test ! -x f; pwd >> ${root}/used`;
    const messes = [
      "echo b > node_modules/dep/a; touch node_modules/new; mkdir out; touch out/report",
      "mv x z; mv y x; mv z y; git tag t; git -C lib tag t",
      "rm -r d node_modules; touch d; chmod +x f",
      "echo two > f; git stash; (while sleep 0.05; do touch node_modules/late; done) > /dev/null 2>&1 &",
      `sleep 0.2; ${isFresh}; touch made`,
    ];
    const result = await run(
      fan(
        messes.map((mess) => `${isFresh}; ${mess}`),
        "max_parallel=1",
      ),
    );
    succeeded(result);
    expect(sh("sort -u ../used | wc -l")).toBe("1");
    expect(sh("git tag; git -C lib tag")).toBe("");
    expect(sh("cat x/same; test -f d -a -x f -a -f made")).toBe("y");
    expect(sh("find ../state/runs -name report")).toMatch(/ignored\/b0\/out\/report$/);
    expect(sh("cat ../state/runs/*/fan/status.json")).toMatch(
      /the merge added made; the merge deleted d\/e; the merge modified d, f, /,
    );
  });

  it("are set up once each, and what that made is kept for the next branch and never merged", async () => {
    const { run, sh, root } = repository();
    sh(
      `mkdir -p ../.config/attractor; printf '[copies]\\nsetup = "mkdir deps; touch deps/a; echo >> ${root}/setups"' > ../.config/attractor/config.toml`,
    );
    const uses = 'test "$(ls deps)" = a';
    succeeded(await run(fan([`${uses}; touch one`, `${uses}; test ! -e one`, uses], "max_parallel=1")));
    expect({ setups: readFileSync(join(root, "setups"), "utf8"), files: sh("ls") }).toEqual({
      setups: "\n",
      files: "f\none",
    });
  });

  it("are set up in the sandbox once a model has been at work", async () => {
    const { run, env, cwd, has } = repository();
    const server = await startScriptedServer(["Done."]);
    onTestFinished(server.close);
    Object.assign(env, server.env);
    const stages = fan(["test -e ready", "true"]).replace("start ->", "start -> work ->");
    const body = `setup="touch ready; touch ${cwd}/escaped || true" work [prompt="Go", auto_status=true] ${stages}`;
    succeeded(await run(body, "--model", "claude-haiku-4-5"));
    expect(has("escaped")).toBe(false);
  });

  it("land through a queue, whose command and setup run in the sandbox if a branch has a model", async () => {
    const { run, env, cwd, sh } = repository();
    const touch = { toolCalls: [{ name: "shell", arguments: { command: "touch made" } }] };
    const server = await startScriptedServer([touch, "Done."]);
    onTestFinished(server.close);
    Object.assign(env, server.env);
    const strays = `touch ${cwd}/escaped || true`;
    const body = `setup="${strays}" fan [shape=component, land_command="${strays}; test -f made"]
      work [prompt="Go", auto_status=true] join [shape=tripleoctagon] start -> fan -> work -> join -> exit`;
    succeeded(await run(body, "--model", "claude-haiku-4-5"));
    expect(sh("ls")).toBe("f\nmade");
  });

  it("are set up anew if a branch has spoilt what the setup made", async () => {
    const { run } = repository();
    const spoils = "grep made deps/a; echo spoilt > deps/a; false";
    const result = await run(
      `setup="mkdir deps; echo made > deps/a"\n${fan([spoils, "grep made deps/a"], "max_parallel=1")}`,
    );
    expect(result.reason).toContain("1 of 2 branches failed");
  });

  it("keep what an ended branch did over a pause, and from rm", async () => {
    const { run, resume, rm, sh } = repository();
    const body = fan(["touch a", "touch b", "true"], "max_parallel=1").replace(
      tool("b2", "true"),
      "b2 [shape=hexagon]\n",
    );
    const paused = await run(body);
    expect((await rm(paused.runId)).stderr).toContain("branch-2-1");
    succeeded(await resume(paused));
    expect(sh("ls")).toBe("a\nb\nf");
  });
});
