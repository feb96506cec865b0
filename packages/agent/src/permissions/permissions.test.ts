import { symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import * as z from "zod";
import { folderWith, workspace } from "../../test/workspace.js";
import { applyPatchTool } from "../tools/apply-patch.js";
import { defineTool } from "../tools/define-tool.js";
import { editFileTool } from "../tools/edit-file.js";
import { grepTool } from "../tools/grep.js";
import { readFileTool } from "../tools/read-file.js";
import { readManyFilesTool } from "../tools/read-many-files.js";
import { shellTool } from "../tools/shell.js";
import { writeFileTool } from "../tools/write-file.js";
import { Permissions } from "./permissions.js";

const deploy = defineTool({ name: "cloud__deploy", description: "", parameters: z.object({}), execute: () => "" });
const write = (file_path) => [writeFileTool, { file_path, content: "x" }];
const read = (file_path) => [readFileTool, { file_path }];
const shell = (command) => [shellTool, { command }];

/** Only decisions are asked for here. No command is run. */
function guarded({ sandboxed = false, files = {}, answer = async () => ({ decision: "pause" }), ...options }) {
  const space = workspace(files);
  space.environment.sandboxed = sandboxed;
  const requests = [];
  const approve = (request, signal) => requests.push(request) && answer(request, signal);
  const permissions = new Permissions({ mode: "ask", workspace: space.path, approve, ...options });
  const authorize = (tool, args, more) =>
    permissions.authorize(space.prepare(tool, args), { ...space.context, ...more });
  const decide = async (...call) =>
    ({ allowed: "allow", denied: "deny", paused: "ask" })[(await authorize(...call)).verdict];
  async function run(tool, args) {
    const invocation = space.prepare(tool, args);
    await permissions.authorize(invocation, space.context);
    return (await invocation.run(space.context)).output;
  }
  return { ...space, permissions, requests, authorize, decide, run };
}

describe("modes", () => {
  const calls = [read("f"), write("f"), write("../f"), write(".git/hooks/pre-commit"), shell("npm test"), [deploy, {}]];

  it.each([
    ["read-only", true, "allow deny deny deny deny deny"],
    ["ask", true, "allow ask ask ask ask ask"],
    ["auto", true, "allow allow ask ask allow ask"],
    ["auto", false, "allow allow ask ask ask ask"],
    ["full", false, "allow allow allow allow allow allow"],
  ])("%s (sandboxed: %s)", async (mode, sandboxed, expected) => {
    const { decide } = guarded({ mode, sandboxed });
    expect((await Promise.all(calls.map((call) => decide(...call)))).join(" ")).toBe(expected);
  });

  it("deny rules hold even in full, and allow rules open no edit in read-only", async () => {
    const full = guarded({ mode: "full", deny: ["shell(git push)", "cloud__*", "edit(*.lock)"] });
    for (const call of [shell("git push"), [deploy, {}], write("a/b.lock")])
      expect(await full.decide(...call)).toBe("deny");
    const { decide } = guarded({ mode: "read-only", allow: ["shell(git log)", "edit"] });
    expect(await decide(...shell("git log"))).toBe("allow");
    expect([await decide(...shell("git log >f")), await decide(...write("f"))]).toEqual(["deny", "deny"]);
  });
});

describe("commands are judged part by part", () => {
  const rules = {
    allow: ["shell(git status)", "shell(echo)", "shell(head *)", "shell(npm run test:*)", "edit(out/**)"],
    deny: ["shell(rm)", "shell(git push --force)", "shell(chmod -R)", "read(.env)"],
  };
  const cases = {
    allow: [
      "git status 2>&1 | head",
      'echo "a && rm x"',
      "echo '$(rm x)' # rm x",
      "head <<'E'\n$(rm x)\nE",
      "cd src && CI=1 timeout 5 npm run test:unit >/dev/null",
      "for f in *.ts; do head $f; done",
      "echo $((1 + 2)) $HOME > out/log",
      "timeout -vk 1 --signal INT 5 nice --adj 3 echo rm",
    ],
    ask: [
      "git status && touch x",
      "echo $(touch x)",
      "echo a > x",
      "git statusx",
      "./echo",
      "./timeout 5 echo",
      "sudo echo",
      "PATH=. git status",
      "env GIT_PAGER=x git status",
      "$program x",
      "echo a > out/$name",
      "cd .. && echo a > out/log",
      "echo 'unclosed",
      "echo $((value))",
      "git push",
    ],
    deny: [
      "echo a; rm x",
      "echo a\nrm x",
      "env A=1 rm x",
      "timeout 5 rm x",
      "/bin/rm x",
      String.raw`\rm x`,
      "'r'm x",
      "echo `rm x`",
      `echo "\${a:-$(rm x)}"`,
      "head <(rm x)",
      "head <<E\n$(rm x)\nE",
      "a=$(rm x)",
      "f() { rm x; }",
      "if true; then (rm x); fi",
      "sudo -u me nice -n 3 rm x",
      "echo x | xargs -n 1 rm",
      "xargs --max-args 1 -0P 4 rm",
      "xargs -ia rm a",
      "env -iu A rm x",
      "env - a-b=1 rm x",
      "timeout -vk 1 5 rm x",
      "nice --adjustment 5 rm x",
      "sudo -iu me --chd=/ rm x",
      "watch -n1 'echo; rm x'",
      "flock --wait 1 lock -c 'rm x'",
      String.raw`find . -exec rm {} \;`,
      "bash -lc 'echo; rm x'",
      "bash -Eeuc 'rm x'",
      "sh -c -- 'rm x'",
      "bash -c -e -o pipefail 'rm x'",
      "bash -co pipefail 'rm x'",
      "eval rm x",
      "git -C . push origin --force",
      "chmod -fR 777 .",
      "head .env",
      "head < sub/.env",
    ],
  };

  it.each(Object.entries(cases).flatMap(([verdict, commands]) => commands.map((command) => [verdict, command])))(
    "%s: %j",
    async (verdict, command) => expect(await guarded(rules).decide(...shell(command))).toBe(verdict),
  );

  it.each([
    ["allow", "git commit -am 'fix .git/config' && FOO=1 npm test > /tmp/log 2>&1"],
    ["allow", "git config user.name; cat .git/config; git remote -v; rm .git/index.lock"],
    ["ask", "git config core.hooksPath x"],
    ["ask", "git remote add origin x"],
    ["ask", "cd .git && echo x >> config"],
    ["ask", "cp x .git/hooks/pre-commit"],
    ["ask", "cp -vt .git/hooks x"],
    ["ask", "install x .git/hooks/pre-commit -m 755"],
    ["ask", "sed -i --expression=s/a/b/ .git/config"],
    ["ask", "sed -i s/a/b/ .attractor/config.toml"],
    ["ask", "bash -o pipefail - <notes"],
    ["ask", "env -iS 'git push'"],
    ["ask", "echo pass > .attractor/prompts/verifier.md"],
    ["ask", "echo {} > .claude/settings.json"],
    ["allow", "for i in 1 2; do echo $((i * 2)); done"],
    ["ask", "git $verb"],
    ["ask", "$program push"],
    ["ask", `cat <<E\n\${x:-'$(git push)'}\nE`],
    ["ask", "x=$((a '$(git push)'))"],
    ["deny", "git push"],
  ])("in a sandbox, auto says %s to %j", async (verdict, command) => {
    const { decide } = guarded({ mode: "auto", sandboxed: true, deny: ["shell(git push)"] });
    expect(await decide(...shell(command))).toBe(verdict);
  });

  it("reads eight levels of nesting, asks about a ninth, and still reads what follows it", async () => {
    const { decide } = guarded({ allow: ["shell(echo)"], deny: ["shell(rm)"] });
    const nested = (levels, opening = "echo $(") => `${opening.repeat(levels)}echo x${")".repeat(levels)}`;
    expect(await decide(...shell(nested(8)))).toBe("allow");
    expect(await decide(...shell(nested(9)))).toBe("ask");
    expect(await decide(...shell(`${nested(200, "eval $(")}; rm x`))).toBe("deny");
  });

  it("asks about a ninth level even where commands are free", async () => {
    const { decide } = guarded({ mode: "auto", sandboxed: true, allow: ["shell"] });
    expect(await decide(...shell(`${"env ".repeat(8)}true`))).toBe("allow");
    expect(await decide(...shell(`$program; ${"env ".repeat(9)}true`))).toBe("ask");
  });

  it("refuses a line whose files would take too long to check", async () => {
    const { decide, authorize } = guarded({ mode: "full", deny: ["read(.env)"], files: { ["a".repeat(200)]: "" } });
    const reasonFor = async (command) => JSON.stringify(await authorize(...shell(command)));
    expect(await reasonFor(`echo ${"*a".repeat(12)}b`)).toMatch(/denied.*wildcards take too long/);
    const files = "x ".repeat(1000);
    expect(await reasonFor(`cd a; cd b; cd c; cd d; cd e; cat ${files}`)).toMatch(/denied.*too many possible files/);
    expect(await decide(...shell(`cd a; cat ${files}`))).toBe("allow");
  });

  it("asks about a command that a deny rule might cover, except in full, which never asks", async () => {
    const verdictIn = (mode) => guarded({ mode, sandboxed: true, deny: ["shell(rm)"] }).decide(...shell("$program x"));
    expect([await verdictIn("auto"), await verdictIn("full")]).toEqual(["ask", "allow"]);
  });

  it.each([
    ["stack", "$(<<"],
    ["time", "{$$"],
  ])("refuses a line on which the parser runs out of %s, even where commands are free", async (_, part) => {
    const { decide } = guarded({ mode: "auto", sandboxed: true, deny: ["read(.env)"] });
    const tangle = `echo ${part.repeat(200_000)}`;
    expect(await guarded({ mode: "full", deny: ["shell(rm)"] }).decide(...shell(`rm x\n${tangle}`))).toBe("deny");
    expect(await decide(...shell(`cat .env\n${tangle}`))).toBe("deny");
    expect(await decide(...shell(`cat >notes <<E\n${"a line of $HOME\n".repeat(5000)}E`))).toBe("allow");
  });
});

describe("paths", () => {
  it("are judged after links are resolved", async () => {
    const { decide, at } = guarded({
      mode: "auto",
      deny: ["read(secrets/)"],
      files: { "secrets/key": "", ".git/config": "" },
    });
    symlinkSync(folderWith().path, at("away"));
    symlinkSync("../not-there-yet", at("dangling"));
    symlinkSync(".git/config", at("settings"));
    symlinkSync("secrets/key", at("innocent"));
    for (const path of ["away/f", "away/../f", "dangling", "settings"])
      expect(await decide(...write(path))).toBe("ask");
    expect(await decide(...read("innocent"))).toBe("deny");
    const patch = "*** Begin Patch\n*** Update File: f\n*** Move to: secrets/f\n*** End Patch";
    expect(await decide(applyPatchTool, { patch })).toBe("deny");
  });

  it.each([
    ["deny", "cat .env*"],
    ["deny", "cat {.env,other}"],
    ["deny", "cd src && head ../.e?v"],
    ["deny", "grep -rn KEY ."],
    ["deny", "grep -r KEY"],
    ["deny", "sed -i s/a/b/ s*/*/*"],
    ["deny", "rm -rf src/*"],
    ["deny", "rm -rf src"],
    ["deny", "mv src old"],
    ["deny", "mv -t old src"],
    ["deny", "mv src --target=old"],
    ["deny", "rm --rec src"],
    ["deny", "grep -r -A 3 KEY"],
    ["deny", "grep -r --regexp=KEY . src"],
    ["allow", "mv -t src notes; grep -r -m 1 -e KEY src"],
    ["allow", "cat * src/keep/*; grep '.*' notes; find . -name '.e*'; [ -f notes ]"],
    ["allow", "grep -rn KEY src; grep -r --include='*.ts' KEY ."],
    ["allow", "mv notes src; rm -rf src/*.ts build"],
  ])("that a pattern or a folder holds count too: %s %j", async (verdict, command) => {
    const files = { ".env": "", notes: "", "src/keep/file": "", "src/a.ts": "" };
    const { decide } = guarded({ mode: "full", deny: ["read(.env)", "edit(src/keep)"], files });
    expect(await decide(...shell(command))).toBe(verdict);
  });

  it("that set git or Attractor up always ask, whatever the rules, and offer no rule", async () => {
    const files = { ".git/HEAD": "", ".git/config": "[core]\n\thooksPath = tools/hooks\n" };
    const { decide, requests } = guarded({ mode: "auto", allow: ["edit", "write_file"], files });
    for (const path of [".git/config", "lib/.GIT/hooks/x", "tools/hooks/x", ".attractor/config.toml", "~/.gitconfig"]) {
      expect(await decide(...write(path)), path).toBe("ask");
    }
    expect(requests.flatMap(({ rules }) => rules)).toEqual([]);
    for (const path of [".gitignore", ".github/ci.yml"]) expect(await decide(...write(path))).toBe("allow");
  });

  it("that git's configuration includes, or that a hook links to, ask too", async () => {
    const files = {
      ".git/HEAD": "",
      ".git/hooks/README": "",
      ".git/config": "[include]\n\tpath = ../team.ini\n",
      "team.ini": "[include]\n\tpath = team.ini\n[core]\n\thooksPath = ci\n",
    };
    const { decide, at } = guarded({ mode: "auto", files });
    symlinkSync("../../scripts/check", at(".git/hooks/pre-commit"));
    for (const path of ["team.ini", "ci/pre-push", "scripts/check"])
      expect(await decide(...write(path)), path).toBe("ask");
    expect(await decide(...write("scripts/build"))).toBe("allow");
  });

  it("in a writable folder are free, even within the host's protected one", async () => {
    const home = folderWith();
    const { decide } = guarded({
      mode: "auto",
      allow: ["edit"],
      writable: [home.at("stage")],
      protectedPaths: [home.path],
    });
    expect([await decide(...write(home.at("stage/f"))), await decide(...write(home.at("db")))]).toEqual([
      "allow",
      "ask",
    ]);
  });

  it("that may not be read do not show up in a search or a batch", async () => {
    const { run } = guarded({ deny: ["read(.env)"], files: { ".env": "key=secret", "a.txt": "key=public" } });
    expect(await run(grepTool, { pattern: "key" })).toBe("a.txt:1:key=public");
    expect(await run(readManyFilesTool, { paths: ["*"] })).not.toContain("secret");
  });
});

describe("approval", () => {
  it("shows the exact diff or command, and a summary that cannot disguise itself", async () => {
    const { decide, requests } = guarded({ files: { f: "a\n" } });
    await decide(editFileTool, { file_path: "f", old_string: "a", new_string: "b" });
    await decide(...shell("touch x\n\x1b[2Kls"));
    expect(requests[0]).toMatchObject({ diff: expect.stringContaining("-a\n+b\n"), rules: ["edit(=f)"] });
    expect(requests[1]).toMatchObject({
      command: "touch x\n\x1b[2Kls",
      summary: String.raw`shell: touch x\n\u001b[2Kls`,
    });
  });

  it("always saves just the rules that were shown", async () => {
    const answers = [{ decision: "always" }, { decision: "pause" }];
    const { authorize, decide, requests } = guarded({ allow: ["shell(echo)"], answer: async () => answers.shift() });
    const command = `echo a && touch "it's; *" > log`;
    const { savedRules } = await authorize(...shell(command));
    expect(savedRules).toEqual([String.raw`shell(=touch 'it'\''s; *')`, "edit(=log)"]);
    expect(requests[0].rules).toEqual(savedRules);
    expect([await decide(...shell(command)), await decide(...shell(`touch "it's; *" more`))]).toEqual(["allow", "ask"]);
  });

  it("asks one question at a time, and not one that was just settled", async () => {
    const { decide, requests } = guarded({ answer: async () => ({ decision: "always" }) });
    expect(await Promise.all([decide(deploy, {}), decide(deploy, {})])).toEqual(["allow", "allow"]);
    expect(requests).toHaveLength(1);
  });

  it("passes a refusal's reason on, and refuses at once with nobody to ask", async () => {
    const refusing = guarded({ answer: async () => ({ decision: "deny", reason: "use make" }) });
    expect((await refusing.authorize(...shell("cc x.c"))).reason).toMatch(/refused it: use make/);
    expect((await guarded({ approve: undefined }).authorize(...shell("cc x.c"))).reason).toMatch(/nobody to ask/);
  });

  it("is not asked for a call that would fail", async () => {
    const { authorize, requests } = guarded({ files: { f: "a" } });
    expect((await authorize(editFileTool, { file_path: "f", old_string: "x", new_string: "y" })).reason).toMatch(
      /not found/,
    );
    expect((await authorize(applyPatchTool, { patch: "nonsense" })).reason).toMatch(/Begin Patch/);
    expect(requests).toEqual([]);
  });

  it("does not let a write erase what the user changed during the wait", async () => {
    const space = guarded({
      files: { f: "a" },
      answer: async () => space.write("f", "theirs") ?? { decision: "once" },
    });
    await space.run(...read("f"));
    expect(await space.run(...write("f"))).toMatch(/Read it again/);
    expect(space.read("f")).toBe("theirs");
  });

  it("ends on an abort even if the approver never answers, and the next question is still asked", async () => {
    const controller = new AbortController();
    const answers = [() => new Promise(() => controller.abort()), async () => ({ decision: "once" })];
    const { authorize, decide } = guarded({ answer: () => answers.shift()() });
    await expect(authorize(deploy, {}, { signal: controller.signal })).rejects.toThrow(/abort/);
    expect(await decide(deploy, {})).toBe("allow");
  });
});

it.each([
  [{ mode: "yolo" }, /not a permission mode/],
  [{ deny: ["git push"] }, /"git push" is not valid.*shell\(git status\)/],
  [{ deny: ["Bash(rm)"] }, /not valid/],
  [{ allow: ["shell(a && b)"] }, /more than one command/],
  [{ allow: ["shell(echo 'a)"] }, /unclosed quote/],
])("refuses the settings %j", (options, message) => {
  expect(() => guarded(options)).toThrow(message);
});
