import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startScriptedServer } from "@attractor/llm/testing";
import { afterAll, beforeAll, describe, it } from "vitest";
import { calls, done, reports, textOf, tool } from "../../pipeline/test/scratch.js";
import { graph } from "../../pipeline/test/walk.js";
import { address, createTeam, git, historiesOf, until } from "./team.js";

const AGENT = join(import.meta.dirname, "../../acp/test/scripted-agent.mjs");
const agentScript = { turns: [[{ run: "echo by the agent > made" }, { say: "Done.\noutcome=success" }]] };
const AGENT_SETTINGS = `[agents.scripted]\ncommand = ${JSON.stringify(process.execPath)}
args = ${JSON.stringify([AGENT, JSON.stringify(agentScript)])}\n`;

/** The model ports a file, and adds it to the one line that every item changes. It gives up on `hard`, unless it is Sonnet. */
const model = await startScriptedServer(({ request, turn }) => {
  const [, name] = /Port file-(\w+)/.exec(textOf(request));
  if (turn === 0)
    return calls("shell", {
      command: `echo ported | tee ${name}.log > ${name}.ts && echo $(printf '%s\\n' $(cat tally) ${name} | sort) > tally`,
    });
  return name === "hard" && !request.model.includes("sonnet")
    ? reports("fail", { failure_reason: "too hard" })
    : done("Ported.");
});
const team = createTeam(model.env);
const sweep = (list, work, settings) => `${tool("find", list, "output_key=found")} ${work}
  each [shape=component, for_each="context.found", ${settings}] join [shape=tripleoctagon]
  start -> find -> each -> work -> join\n`;
const subjectsOf = ({ remote }, { runId }) => git(remote, "log", "--format=%s", `attractor/${runId}`).split("\n");
let workers;

beforeAll(async () => {
  workers = await Promise.all(["one", "two"].map((name) => team.startWorker(name, ["--concurrency", "2"])));
});
afterAll(() => Promise.all([team.close(), model.close()]));

describe.concurrent("for_each on workers", () => {
  it("gives the files of a local sweep, with one commit for each item that lands", async ({ expect }) => {
    const results = "node -p 'JSON.parse(fs.readFileSync(0)).map(({id, status}) => id + status).join()'";
    const project = team.project(
      `${sweep("echo a; echo b; echo hard; echo broken; echo c", 'work [prompt="Port file-$item"]', 'pilot=1, land_command="touch litter; test ! -e broken.ts"')}
       ${tool("tell", `${results} < $parallel_results_file > told`)}
       join -> tell [condition="outcome=partial_success"] tell -> exit`,
      { tally: "tally\n", ".gitignore": "*.log\n" },
    );
    const pilot = await project.run();
    expect(pilot.last, pilot.stderr).toMatchObject({
      status: "paused",
      reason: expect.stringContaining("- a: success"),
    });
    expect(subjectsOf(project, pilot.last)).toEqual(["each: a", "First"]);
    const { last, lines, stderr } = await project.command("resume", pilot.last.runId);
    expect(last.status, stderr).toBe("success");
    expect(subjectsOf(project, last).sort()).toEqual(["First", "each: a", "each: b", "each: c", "tell: success"]);
    expect(project.show(last, "tally")).toBe("a b c tally");
    expect(project.show(last, "told")).toBe("asuccess,bsuccess,hardfail,brokenfail,csuccess");
    for (const { output } of workers) expect(output.stderr).toContain(`${last.runId} work: success`);

    const { message } = lines.find(({ message }) => message?.startsWith("Nothing of hard, broken has landed"));
    expect(readFileSync(join(message.split(" ").at(-1), "hard.diff"), "utf8")).toContain("+++ b/hard.ts");

    await project.start(["resume", (await project.runLocally()).last.runId], model.env).done;
    git(project.cwd, "add", "--all");
    const files = git(project.cwd, "ls-tree", "-r", git(project.cwd, "write-tree"));
    expect(git(project.remote, "ls-tree", "-r", last.remote.branch)).toBe(files);

    const aside = lines.find(({ message }) =>
      message?.startsWith("What b wrote to ignored files (b.log) is not merged"),
    );
    expect(readFileSync(join(aside.message.split(" ").at(-1), "b.log"), "utf8")).toBe("ported\n");

    const fork = await project.command("fork", last.runId, "--failed", "--force-model", "claude-sonnet-4-5");
    expect(fork.last?.status, fork.stderr).toBe("success");
    expect(
      subjectsOf(project, fork.last)
        .filter((subject) => subject.startsWith("each"))
        .sort(),
    ).toEqual(["each: a", "each: b", "each: c", "each: hard"]);
    expect(project.show(fork.last, "tally")).toBe("a b c hard tally");

    const refusal = await project.command("rm", last.runId);
    expect(refusal).toMatchObject({ code: 2, stderr: expect.stringContaining("work that was never landed") });
    const named = refusal.stderr.match(/refs\/attractor\/\w+\/workspaces\/[^\s,]*\w/g);
    const unlanded = named.flatMap((ref) =>
      git(project.remote, "show", "--name-only", "--format=", ref).match(/\w+\.ts/g),
    );
    expect(new Set(unlanded)).toEqual(new Set(["hard.ts", "broken.ts"]));
    expect((await project.command("rm", last.runId, "--force")).last).toEqual({ runId: last.runId, deleted: true });
  });

  it("keeps a list of 1,000 large items out of the history, through continuing as new", async ({ expect }) => {
    const runs = await team.connect();
    const list = `node -p 'JSON.stringify(Array.from({length: 1000}, (_, n) => ({n, name: String(n).padStart(2200, 0)})))'`;
    const body = `${sweep(list, "work [shape=diamond]", "max_parallel=2, max_items=999")} join -> exit
      ${tool("touch", "touch $item_n")} work -> touch [condition="item.n=0 || item.n=999"] touch -> join`;
    const { cwd, remote } = team.project(body);
    const run = await runs.start(graph(body), { cwd, remote, queue: team.queue, maxHistoryEvents: 20 });
    expect((await run.follow()).pauses).toMatchObject([{ cause: "max_items" }]);
    const result = await (await runs.resume(run.id, {})).follow();
    expect(result.status, result.reason).toBe("success");
    expect(result.path.filter((node) => node === "work")).toHaveLength(1000);
    expect(git(remote, "ls-tree", "--name-only", `attractor/${result.runId}`)).toBe("0\n999\np.dot");
    const histories = await historiesOf(result);
    expect(histories.length).toBeGreaterThan(1);
    expect(Math.max(...histories.map(({ length }) => length))).toBeLessThan(1_000_000);
  });

  it("makes up a list in a simulation, which no pilot holds up", async ({ expect }) => {
    const { last } = await team
      .project(`${sweep("false", "", "pilot=1, workspace=shared")} join -> exit`)
      .run("--simulate");
    expect(last).toMatchObject({ status: "success", path: ["start", "find", "each", "work", "work", "join", "exit"] });
  });

  it("lands nothing twice when a worker dies as it lands, and has an outside agent do the work", async (test) => {
    const own = createTeam();
    test.onTestFinished(() => own.close());
    const start = (name) => own.startWorker(name, ["--agent", "scripted"], AGENT_SETTINGS);
    const victim = await start("victim");
    const body = `${sweep("echo a; echo b", 'work [prompt="Make it"]', "max_parallel=1")} join -> exit`;
    const project = own.project(
      `${body.replace("work -> join", "work -> count -> join")} ${tool("count", "echo $item >> counted")}`,
      {},
      'heartbeat_timeout = "10s"',
    );
    const killed = join(project.folder, "killed");
    const hook = `#!/bin/sh
      while read old new ref; do
        if [ "$(git log -1 --format=%s $new)" = "each: a" ] && [ ! -e ${killed} ]; then
          kill -9 ${victim.child.pid}; touch ${killed}
        fi
      done`;
    writeFileSync(join(project.remote, "hooks/post-receive"), hook, { mode: 0o755 });
    const running = project.start([
      "run",
      "p.dot",
      "--temporal",
      address,
      "--remote",
      project.remote,
      "--json",
      "--permissions",
      "full",
    ]);
    await until(() => existsSync(killed) || running.child.exitCode !== null);
    await start("heir");

    const { last, stderr } = await running.done;
    test.expect(last?.status, stderr).toBe("success");
    test.expect(victim.child.signalCode).toBe("SIGKILL");
    test.expect(subjectsOf(project, last)).toEqual(["each: b", "each: a", "First"]);
    test.expect(project.show(last, "counted")).toBe("a\nb");
    test.expect(project.show(last, "made")).toBe("by the agent");
  });
});
