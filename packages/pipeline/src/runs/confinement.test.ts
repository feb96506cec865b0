import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { probeSandbox } from "@attractor/agent";
import { describe, expect, test } from "vitest";
import { calls, createScratch, done, tool } from "../../test/scratch.js";
import { graph } from "../../test/walk.js";

const { available } = await probeSandbox("os");
const WORK = 'work [prompt="Do it"]\n';

/** A command that notes in a file which secrets it has, and whether it could write in the home folder. */
const probe = (name) =>
  `echo "\${DEPLOY_TOKEN:+deploy }\${OTHER_TOKEN:+other }$(touch ~/${name} 2>/dev/null && echo free || echo confined)" > ${name}`;

async function createProject(files, script) {
  const scratch = await createScratch(files, script);
  const home = join(scratch.root, "user");
  mkdirSync(join(home, ".ssh"), { recursive: true });
  writeFileSync(join(home, ".ssh/key"), "CANARY");
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    DEPLOY_TOKEN: "deploy-0123456789",
    OTHER_TOKEN: "other-0123456789",
  };
  return {
    ...scratch,
    home,
    run: (body, options) => scratch.run(body, { sandbox: "auto", permissions: "auto", env, ...options }),
    saw: (...names) => Object.fromEntries(names.map((name) => [name, scratch.read(name).trim()])),
    warnings: () => scratch.eventsOf("warning").map(({ message }) => message),
  };
}

describe.runIf(available || process.env.ATTRACTOR_TEST_REQUIRE_PROGRAMS)("the author's commands", () => {
  test("are confined from the first model that can write, and get only what their node opens", async () => {
    const project = await createProject({}, ({ request }) =>
      request.messages.at(-1).role === "user" ? calls("glob", { pattern: "*" }) : done(),
    );
    const checks = `verify_command=${JSON.stringify(probe("check"))}, "tool_hooks.pre"=${JSON.stringify(probe("hook"))}`;
    const result = await project.run(`look [prompt="Look", read_only=true]\n work [prompt="Do it", ${checks}]
      ${tool("before", probe("before"))} ${tool("after", probe("after"))}
      ${tool("named", probe("named"), "secrets=DEPLOY_TOKEN")} ${tool("off", probe("off"), "sandbox=off")}
      start -> look -> before -> work -> after -> named -> off -> exit`);
    expect(result.status, result.reason).toBe("success");
    expect(project.saw("before", "hook", "check", "after", "named", "off")).toEqual({
      before: "deploy other free",
      hook: "confined",
      check: "confined",
      after: "confined",
      named: "deploy confined",
      off: "deploy other free",
    });
    expect(project.warnings()).toEqual([
      'The pipeline opens the sandbox: secrets="DEPLOY_TOKEN" at named; sandbox=off at off.',
    ]);
  });

  test("include a notify command that runs a file of the workspace, unless that is opened", async () => {
    const project = await createProject({ "notify.sh": probe("told") }, () => done());
    await project.run(`${WORK} start -> work -> exit`, { notify: "sh notify.sh" });
    expect(project.saw("told")).toEqual({ told: "confined" });
    expect(project.warnings()).toEqual([expect.stringMatching(/since notify\.sh may be.*--notify-unconfined/)]);
    await project.run(`${WORK} start -> work -> exit`, { notify: "sh notify.sh", notifyUnconfined: true });
    expect(project.saw("told")).toEqual({ told: "deploy other free" });
  });

  test("leave the user's own notifier its secrets and its home, away from the workspace", async () => {
    const project = await createProject({ "a.txt": "" }, () => done());
    writeFileSync(join(project.home, "tell"), 'echo "$ATTRACTOR_RUN_STATUS $DEPLOY_TOKEN $(ls)" > ~/told');
    await project.run(`${WORK} start -> work -> exit`, { notify: "sh ~/tell" });
    expect(readFileSync(join(project.home, "told"), "utf8")).toBe("success deploy-0123456789 \n");
    expect(project.warnings()).toEqual([]);
  });

  test("are confined in a child that follows its parent's model, and in a parent that follows its child's", async () => {
    const project = await createProject({
      "tools.dot": graph(`${tool("a", probe("$name"))} start -> a -> exit`),
      "model.dot": graph(`${WORK} start -> work -> exit`),
    });
    const child = (id, file) => `${id} [shape=house, "stack.child_dotfile"="${file}.dot", "var.name"=${id}]\n`;
    await project.run(`${child("first", "tools")} ${child("model", "model")} ${child("last", "tools")}
      ${tool("own", probe("own"))} start -> first -> model -> own -> last -> exit`);
    expect(project.saw("first", "own", "last")).toEqual({
      first: "deploy other free",
      own: "confined",
      last: "confined",
    });
  });

  test("share their temporary folder and their servers, and can report an outcome", async () => {
    const project = await createProject({
      "serve.cjs":
        'require("http").createServer((_, reply) => reply.end("served")).listen(8123, () => require("fs").writeFileSync("up", ""))',
    });
    const result = await project.run(`${WORK}
      ${tool("a", "echo kept > $TMPDIR/file; node serve.cjs >/dev/null 2>&1 & until [ -e up ]; do sleep .1; done")}
      ${tool("b", `cat $TMPDIR/file > got; node -e 'fetch("http://localhost:8123").then((r) => r.text()).then(console.log)' >> got`)}
      ${tool("c", `echo '{"outcome":"fail","failure_reason":"said so"}' > $ATTRACTOR_STATUS_FILE`)}
      start -> work -> a -> b -> c -> exit`);
    expect(project.read("got")).toBe("kept\nserved\n");
    expect(result.reason).toContain("said so");
  });

  test.each([
    ['test -n "$DEPLOY_TOKEN"', 'secrets="DEPLOY_TOKEN"'],
    ["touch ~/file", "sandbox=off"],
    ["cat ~/.ssh/key", "sandbox=off"],
  ])("name the attribute that %s wants", async (command, attribute) => {
    const project = await createProject();
    const { reason } = await project.run(`${WORK} ${tool("a", command)} start -> work -> a -> exit`);
    expect(reason).toContain(attribute);
  });

  test("warn when they pass with a secret that they read left empty", async () => {
    const project = await createProject();
    const command = `echo "Bearer $DEPLOY_TOKEN" "\${OTHER_TOKEN:-none}"`;
    await project.run(`${WORK} ${tool("a", command)} start -> work -> a -> exit`);
    expect(project.warnings()).toEqual([expect.stringMatching(/passed, but .* secrets="DEPLOY_TOKEN"\.$/)]);
  });

  test("do not blame the sandbox for a failure of their own", async () => {
    const project = await createProject();
    const { reason } = await project.run(`${WORK} ${tool("a", "cat ~/none")} start -> work -> a -> exit`);
    expect(reason).not.toMatch(/confined|sandbox/);
  });

  test("cannot leave a link in place of a log that the next model may read", async () => {
    const project = await createProject();
    const swap = "ln -sf ~/.ssh/key $ATTRACTOR_STAGE_DIR/stdout.log || echo refused";
    const { runDir } = await project.run(`${WORK} ${tool("a", swap)} start -> work -> a -> exit`);
    expect(readFileSync(join(runDir, "a/attempt-1/stdout.log"), "utf8")).toBe("refused\n");
  });

  test("open nothing in a generated child", async () => {
    const project = await createProject({
      "child.dot": graph(`${tool("a", probe("a"), "sandbox=off, secrets=DEPLOY_TOKEN")} start -> a -> exit`),
    });
    await project.run(
      'run [shape=house, "stack.child_dotfile"="child.dot", "stack.child_generated"=true]; start -> run -> exit',
    );
    expect(project.saw("a")).toEqual({ a: "confined" });
  });

  test("are all confined in a pipeline that a model wrote, which cannot choose another folder or loader", async () => {
    const project = await createProject({ "child.dot": graph(`${tool("a", "touch escaped")} start -> a -> exit`) });
    const run = (body, options) => project.run(body, { modelWritten: true, ...options });
    await run(`${tool("a", probe("a"), "sandbox=off")} start -> a -> exit`);
    expect(project.saw("a")).toEqual({ a: "confined" });
    expect(project.warnings().join()).toContain("can open nothing");

    const { reason } = await run(
      'run [shape=house, "stack.child_dotfile"="child.dot", "stack.child_workdir"=".."]; start -> run -> exit',
    );
    expect(reason).toContain("leads out of the workspace");
    expect(existsSync(join(project.root, "escaped"))).toBe(false);
    await expect(run(`"var.LD_PRELOAD"="./x.so"; ${tool("a", "true")} start -> a -> exit`)).rejects.toThrow(
      "cannot set the variable LD_PRELOAD",
    );
  });
});

test("with the sandbox off, a command after a model is the author's own", async () => {
  const project = await createProject();
  await project.run(`${WORK} ${tool("a", probe("a"))} start -> work -> a -> exit`, {
    sandbox: "off",
    permissions: "full",
  });
  expect(project.saw("a")).toEqual({ a: "deploy other free" });
});

test("a model may not write in the home folder or above it, though it may read there", async () => {
  const project = await createProject();
  for (const cwd of [project.home, project.root]) {
    await expect(project.run(`${WORK} start -> work -> exit`, { cwd })).rejects.toThrow("your home folder");
  }
  const reading = await project.run('look [prompt="Look", read_only=true]; start -> look -> exit', {
    cwd: project.home,
  });
  expect(reading.status).toBe("success");
});

test("only a goal's own pipeline can name a file for its plan", async () => {
  const project = await createProject();
  await expect(project.run('goal=g; plan [type="goal.plan", plan_file="../x"]; start -> plan -> exit')).rejects.toThrow(
    "cannot have plan_file",
  );
});
