import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startScriptedServer } from "@attractor/llm/testing";
import { describe, it } from "vitest";
import { freePort } from "../../../scripts/temporal-server.mjs";
import { calls, tool } from "../../pipeline/test/scratch.js";
import { graph } from "../../pipeline/test/walk.js";
import { address, createTeam, git, until } from "./team.js";

const IMPATIENT = 'heartbeat_timeout = "10s"';
const textIn = (file) => existsSync(file) && readFileSync(file, "utf8").trim();

function teamFor({ onTestFinished }, variables = {}) {
  const team = createTeam(variables);
  onTestFinished(() => team.close());
  return team;
}

describe.concurrent("when things go wrong", () => {
  it("a worker that is killed in a stage leaves it to the other, which pays for no reply again", async (test) => {
    let isKilled = false;
    const model = await startScriptedServer(({ turn }) => {
      if (turn === 0) return calls("shell", { command: "echo $WORKER >> workers" });
      if (!isKilled) return new Promise(() => {});
      return turn === 1
        ? calls("shell", { command: "echo $WORKER >> workers; git status --short > status" })
        : "Done.\noutcome=success";
    });
    test.onTestFinished(() => model.close());
    const team = teamFor(test, model.env);
    const workers = await Promise.all([team.startWorker("0"), team.startWorker("1")]);
    const project = team.project('work [prompt=Work, protect="p.dot"] start -> work -> exit', {}, IMPATIENT);
    const running = project.startRun();
    await until(
      () => model.requests.length === 2 && running.lines().some(({ event }) => event?.type === "tool_call_end"),
    );
    const victim = workers.findIndex(({ output }) => output.stderr.includes("work: started"));
    workers[victim].child.kill("SIGKILL");
    isKilled = true;

    const { code, last, stderr } = await running.done;
    test.expect(code, stderr).toBe(0);
    test.expect(project.show(last, "workers")).toBe(`${victim}\n${1 - victim}`);
    test.expect(project.show(last, "status")).toContain("?? workers");
    const turns = model.requests.map(({ messages }) => messages.filter(({ role }) => role === "assistant").length);
    test.expect(turns).toEqual([0, 1, 1, 2]);
  });

  it("a worker that was only late cannot overwrite its successor", async (test) => {
    const team = teamFor(test);
    const workers = await Promise.all([team.startWorker("0"), team.startWorker("1")]);
    const command = "echo $WORKER > by; echo $WORKER >> $dir/started; until [ -e $dir/go ]; do sleep 0.1; done";
    const project = team.project(`vars=dir start -> work -> exit ${tool("work", command)}`, {}, IMPATIENT);
    const running = project.startRun("--var", `dir=${project.folder}`);
    const late = Number(await until(() => textIn(join(project.folder, "started"))));
    workers[late].child.kill("SIGSTOP");
    writeFileSync(join(project.folder, "go"), "");
    const { last } = await running.done;
    const refs = git(project.remote, "for-each-ref");

    workers[late].child.kill("SIGCONT");
    await until(() => workers[late].output.stderr.includes("Another worker has taken over"));
    // It may have been handed the workflow too, while it stood still.
    workers[late].child.kill("SIGTERM");
    await workers[late].done;
    test.expect([last.status, project.show(last, "by")]).toEqual(["success", String(1 - late)]);
    test.expect(git(project.remote, "for-each-ref")).toBe(refs);
  });

  it("a gate is answered after every worker has restarted, and a run with no worker says so", async (test) => {
    const team = teamFor(test);
    const project =
      team.project(`start -> draft -> gate gate [shape=hexagon] gate -> ship [label="[S] Ship"] gate -> exit [label=Drop]
      ship -> exit ${tool("draft", "echo draft > file")} ${tool("ship", "echo $WORKER >> file")}`);
    const detached = await project.run("--detach");
    test
      .expect(detached)
      .toMatchObject({ code: 0, stderr: test.expect.stringContaining(`worker on the queue "${team.queue}"`) });
    const { runId } = detached.last;
    const old = await Promise.all([team.startWorker("old"), team.startWorker("old")]);
    test.expect((await project.command("logs", runId, "--follow")).last.status).toBe("paused");
    old[0].child.kill("SIGKILL");
    old[1].child.kill("SIGTERM");
    test.expect((await Promise.all(old.map(({ done }) => done))).map(({ code }) => code)).toEqual([null, 0]);
    test
      .expect((await project.command("status", runId)).last)
      .toMatchObject({ status: "paused", questions: [{ stage: "gate" }] });

    await Promise.all([team.startWorker("new"), team.startWorker("new")]);
    test.expect(await project.command("answer", runId, "maybe")).toMatchObject({ code: 2 });
    test.expect((await project.command("answer", runId, "s")).last).toMatchObject({ node: "gate", value: "s" });
    const { code, last } = await project.command("resume", runId);
    test.expect([code, last.path]).toEqual([0, ["start", "draft", "gate", "ship", "exit"]]);
    test.expect(project.show(last, "file")).toBe("draft\nnew");
  });

  it("a stage outlasts a remote that is down, and a worker that is stopped hands it over", async (test) => {
    const team = teamFor(test);
    const first = await team.startWorker("first");
    const project = team.project(`vars=dir start -> a -> b -> exit
      ${tool("a", "echo a >> $dir/runs; echo a > a; until [ -e $dir/go ]; do sleep 0.1; done")}
      ${tool("b", "echo $WORKER >> b; echo b >> $dir/runs; [ $WORKER = second ] || sleep 900")}`);
    const running = project.startRun("--var", `dir=${project.folder}`);
    await until(() => textIn(join(project.folder, "runs")) && running.lines().length > 0);
    renameSync(project.remote, `${project.remote}.away`);
    writeFileSync(join(project.folder, "go"), "");
    await until(() => running.output.stderr.includes("Cannot push to the git remote"));
    renameSync(`${project.remote}.away`, project.remote);
    await until(() => textIn(join(project.folder, "runs")) === "a\nb");
    first.child.kill("SIGTERM");
    await first.done;
    await team.startWorker("second");
    const { last } = await running.done;
    test.expect([project.show(last, "a"), project.show(last, "b")]).toEqual(["a", "first\nsecond"]);
    test.expect(textIn(join(project.folder, "runs"))).toBe("a\nb\nb");
  });

  it("a remote that stays gone pauses the run soon, and its worker keeps the reply and the outcome", async (test) => {
    let whenAsked: () => Promise<unknown>;
    const model = await startScriptedServer(async ({ turn }) => {
      if (turn === 0) await whenAsked();
      return turn === 0 ? calls("shell", { command: "echo paid >> reply" }) : "Done.\noutcome=success";
    });
    test.onTestFinished(() => model.close());
    const team = teamFor(test, model.env);
    await team.startWorker("only");
    const command = "echo ran >> $dir/runs; echo made > outcome; until [ -e $dir/gone ]; do sleep 0.1; done";
    const inReply = team.project("vars=dir work [prompt=Work] start -> work -> exit");
    const atEnd = team.project(`vars=dir start -> work -> exit ${tool("work", command)}`);

    async function loseRemote({ remote, folder }, running) {
      await until(() => running.lines().length > 0);
      renameSync(remote, `${remote}.away`);
      writeFileSync(join(folder, "gone"), "");
    }
    const runs = [inReply, atEnd].map((project) => project.startRun("--var", `dir=${project.folder}`));
    whenAsked = () => loseRemote(inReply, runs[0]);
    await until(() => textIn(join(atEnd.folder, "runs")));
    await loseRemote(atEnd, runs[1]);
    const ends = await Promise.all(
      [inReply, atEnd].map(async (project, index) => {
        const { code, last } = await runs[index].done;
        test.expect([code, last.reason]).toEqual([3, test.expect.stringContaining("not appear to be a git repo")]);
        renameSync(`${project.remote}.away`, project.remote);
        return (await project.command("resume", last.runId)).last;
      }),
    );
    test.expect(ends).toMatchObject([{ status: "success" }, { status: "success" }]);
    test.expect([inReply.show(ends[0], "reply"), model.requests.length]).toEqual(["paid", 2]);
    test.expect([atEnd.show(ends[1], "outcome"), textIn(join(atEnd.folder, "runs"))]).toEqual(["made", "ran"]);
  });

  it("a run whose stages wait for a busy worker is read and cancelled like any other", async (test) => {
    const team = teamFor(test);
    await team.startWorker("0", ["--concurrency", "1"]);
    const project = team.project(`fan [shape=component] join [shape=tripleoctagon] start -> fan -> {a b} -> join -> exit
      ${tool("a", "sleep 900")} ${tool("b", "sleep 900")}`);
    const running = project.startRun();
    await until(() => running.output.stderr.includes("all are busy") && running.lines().length > 0);
    const { runId } = running.lines()[0];
    const { lines } = await project.command("logs", runId);
    test.expect(lines.filter(({ type }) => type === "branch_started")).toHaveLength(2);
    test.expect((await project.command("cancel", runId)).last.status).toBe("cancelled");
  });

  it("a worker that may only read the remote refuses the run before any stage", async (test) => {
    const team = teamFor(test, {
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: `url.git://127.0.0.1:${await freePort()}/.pushInsteadOf`,
      GIT_CONFIG_VALUE_0: "/",
    });
    await team.startWorker("reader");
    const project = team.project(`start -> work -> exit ${tool("work", "true")}`);
    const { code, stderr } = await project.run();
    test
      .expect([code, stderr])
      .toEqual([2, test.expect.stringContaining("On a worker: Cannot push to the git remote")]);
  });

  it("a remote that takes only branches is named, and left as it was", async (test) => {
    const team = teamFor(test);
    const { cwd, remote } = team.project("start -> exit");
    const onlyBranches = 'case "$1" in refs/heads/*) ;; *) echo only branches >&2; exit 1;; esac';
    writeFileSync(join(remote, "hooks/update"), `#!/bin/sh\n${onlyBranches}`, { mode: 0o755 });
    const runs = await team.connect();
    await test.expect(runs.start(graph("start -> exit"), { cwd, remote })).rejects.toThrow("only branches");
    test.expect(git(remote, "for-each-ref")).toBe("");
  });

  it("a server or a remote that cannot be reached is named, and nothing is started", async (test) => {
    const project = teamFor(test).project("start -> exit");
    const closed = `127.0.0.1:${await freePort()}`;
    const run = (server, remote) => ["run", "p.dot", "--temporal", server, "--remote", remote];
    const cases = [
      [run(closed, project.remote), `Cannot reach Temporal at ${closed}: connect ECONNREFUSED`],
      [["worker", "--temporal", closed], `Cannot reach Temporal at ${closed}: connect ECONNREFUSED`],
      [run(address, `http://me:hunter2@${closed}/r.git`), `Cannot reach the git remote http://${closed}/r.git`],
      [["status", "abc", "--temporal", address], 'There is no run "abc"'],
    ];
    for (const [args, message] of cases) {
      const { code, stderr } = await project.start(args).done;
      test.expect([code, stderr]).toEqual([2, test.expect.stringContaining(message)]);
      test.expect(stderr).not.toContain("hunter2");
    }
  });

  it("what workers cannot do is refused before anything is pushed", async (test) => {
    const team = teamFor(test);
    await test.expect(team.connect({ namespace: "other" })).rejects.toThrow('has no namespace "other"');
    const runs = await team.connect();
    const { cwd, remote } = team.project("start -> exit", {
      "child.dot": graph("fan [shape=component, workspace=merge] start -> fan -> {a b} -> exit a [queue=gpu]"),
    });
    const child =
      'memory=true sub [shape=house, stack.child_dotfile="child.dot", stack.child_workdir=".."] start -> sub -> exit';
    const { message } = await runs.start(graph(child), { cwd, remote }).catch((error) => error);
    for (const part of ["--no-memory", "branches' copies", "its queue", "child_workdir"])
      test.expect(message).toContain(part);
    await test.expect(runs.start(graph("start -> exit"), { cwd: team.root, remote })).rejects.toThrow("last commit");
    test.expect(git(remote, "for-each-ref")).toBe("");
  });
});
