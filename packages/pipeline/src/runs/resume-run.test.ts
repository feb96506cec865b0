import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shareSnapshots } from "@attractor/agent/internal";
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { createScratch } from "../../test/scratch.js";
import { runFormat } from "../record/records.js";
import { diffRun } from "./inspect/diff-run.js";
import { readRun } from "./inspect/read-run.js";

const TESTS = ["", "", "", "outcome=success", "outcome=fail", "outcome=retry", "context.flag=1", "outcome!=success"];
const ATTRIBUTES = [
  "",
  "",
  "max_retries=1",
  "goal_gate=true",
  "on_failure=continue",
  "allow_partial=true",
  "retry_target=n0",
  "type=conditional",
];
const STATUSES = ["success", "success", "success", "success", "fail", "retry", "partial_success", "skipped"];

const stages = fc.record({
  attributes: fc.constantFrom(...ATTRIBUTES),
  onward: fc.constantFrom(...TESTS.slice(0, 4)),
  extra: fc.option(fc.record({ to: fc.nat(), test: fc.constantFrom(...TESTS.slice(3)), restart: fc.boolean() })),
  fan: fc.option(fc.constantFrom("wait_all", "all_success", "first_success"), { freq: 2 }),
  list: fc.option(fc.record({ count: fc.nat(3), pilot: fc.nat(2), isGate: fc.boolean() }), { freq: 2 }),
  statuses: fc.array(fc.constantFrom(...STATUSES), { minLength: 1, maxLength: 4 }),
});

/** A chain with extra edges to anywhere, some of whose links fan out, by edges or by items. One branch runs at a time, so the order is fixed. */
function pipelineOf(nodes) {
  const statements = nodes.flatMap(({ attributes, onward, extra, fan, list }, index) => {
    const [id, next] = [`n${index}`, index + 1 < nodes.length ? `n${index + 1}` : "exit"];
    const own = [
      `${id} [type=scripted, ${attributes}]`,
      `${id} -> ${fan ? `fan${index}` : next} [condition="${onward}"]`,
    ];
    if (extra)
      own.push(`${id} -> n${extra.to % nodes.length} [condition="${extra.test}", loop_restart=${extra.restart}]`);
    if (!fan) return own;
    const [a, b, c, join] = ["a", "b", "c", "join"].map((name) => `${name}${index}`);
    const joined = `${join} [type="parallel.fan_in"] ${join} -> ${next}`;
    if (list) {
      const items = JSON.stringify(JSON.stringify(Array.from({ length: list.count }, (_, item) => item)));
      return [
        ...own,
        `var.list${index}=${items} ${joined} ${a} [goal_gate=${list.isGate}, retry_target=${a}]`,
        `fan${index} [type=parallel, for_each=list${index}, pilot=${list.pilot}, max_parallel=1, join_policy=${fan}]`,
        `fan${index} -> ${a} -> ${c} -> ${join}`,
      ];
    }
    return [
      ...own,
      `fan${index} [type=parallel, max_parallel=1, join_policy=${fan}] ${joined}`,
      `fan${index} -> {${a} ${b}} ${a} -> ${c} -> ${join} ${b} -> ${join}`,
    ];
  });
  return `node [type=scripted]\n start -> n0\n${statements.join("\n")}`;
}

it("a run that is stopped after any record resumes to the same path and result, and repeats no finished stage", async () => {
  const scratch = await createScratch();
  const endings = new Set();
  let cuts = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(stages, { minLength: 1, maxLength: 4 }), async (nodes) => {
      let executed = 0;
      const scripted = async ({ node, visit, attempt, context, remember }) => {
        executed++;
        const { statuses } = nodes[Number(node.id.slice(1))];
        const turn = await remember("turn", () => visit + attempt + node.id.charCodeAt(0) + (context.get("item") ?? 0));
        return { status: statuses[turn % statuses.length], contextUpdates: { flag: turn % 2 } };
      };
      const options = { handlers: { scripted }, onEvent: undefined };
      const pilots = [];
      /** Approves each pilot, and notes it. */
      const pastPilots = async (result) => {
        if (result.pauses?.length !== 1 || result.pauses[0].cause !== "pilot") return result;
        pilots.push(result.pauses[0].node);
        return pastPilots(await scratch.resume(result, options));
      };
      const first = await scratch.run(pipelineOf(nodes), { ...options, maxVisits: 2 });
      const { status, reason, path, runId } = await pastPilots(first);
      for (const _ of pilots) endings.add("pilot");
      const records = [...scratch.store.journal(runFormat, runId).read()].map(({ record }) => record);
      endings.add(status);

      for (let kept = 1; kept < records.length; kept++, cuts++) {
        const { id } = scratch.store.create(runFormat, { records: records.slice(0, kept) });
        executed = 0;
        pilots.length = 0;
        const resumed = await pastPilots(await scratch.resume({ runId: id }, options));
        // However it is cut, no pilot is passed before it has been reported.
        const reported = records
          .slice(kept)
          .filter(({ pauses }) => pauses?.length === 1 && pauses[0].cause === "pilot");
        expect(pilots).toEqual(reported.map(({ pauses }) => pauses[0].node));
        expect([resumed.status, resumed.reason, resumed.path]).toEqual([status, reason, path]);
        const scriptedSerials = new Set(records.filter(({ type }) => type === "memo").map(({ serial }) => serial));
        expect(executed).toBe(records.slice(kept).filter(({ event }) => scriptedSerials.has(event?.serial)).length);
      }
    }),
    { seed: 20261225, numRuns: 30 },
  );
  expect([...endings].sort()).toEqual(["fail", "paused", "pilot", "success"]);
  expect(cuts).toBeGreaterThan(300);
}, 120_000);

it("a queue that is stopped after any record lands each item once, and nothing of the one that failed", async () => {
  const scratch = await createScratch({ list: "start\n" });
  const { store, cwd, root } = scratch;
  const adding = async ({ workspace, context, remember }) => {
    const [file, item] = [join(workspace, "list"), context.get("item")];
    // An attempt that was cut short is made again in the same copy.
    const lines = await remember("lines", () => readFileSync(file, "utf8"));
    writeFileSync(file, `${lines}${item}\n`);
    writeFileSync(join(workspace, `by${item}`), "");
    tries++;
    return { status: item === 3 ? "fail" : "success" };
  };
  let tries = 0;
  const options = { handlers: { adding }, onEvent: undefined };
  const copy = (from, to) => {
    rmSync(to, { recursive: true, force: true });
    // A copy that has been given up is being deleted meanwhile.
    if (existsSync(from)) cpSync(from, to, { recursive: true, filter: (path) => !path.includes(".gone-") });
  };

  // Just before each record, the files are as far ahead of the journal as they ever get.
  const journals = Object.getPrototypeOf(store.create(runFormat, { records: [] }));
  const { append } = journals;
  const cuts = [];
  const spy = vi.spyOn(journals, "append").mockImplementation(function (record, ...rest) {
    const kept = [...this.read()].length;
    copy(cwd, join(root, `work-${kept}`));
    copy(join(store.home, "branches", this.id), join(root, `branches-${kept}`));
    if (kept > 3 && record.type !== "tick") cuts.push(kept);
    return append.call(this, record, ...rest);
  });
  const body = `list="[1,2,3]" each [shape=component, for_each="graph.list", max_parallel=2, land_command="test -f by$item"]
    work [type=adding] join [shape=tripleoctagon] start -> each -> work -> join -> exit`;
  const { runId, reason } = await scratch.run(body, { ...options, snapshots: true });
  spy.mockRestore();
  const records = [...store.journal(runFormat, runId).read()].map(({ record }) => record);
  expect(tries).toBe(4);
  expect(cuts.length).toBeGreaterThan(30);

  const stoppedAfter = (kept) => {
    const { id } = store.create(runFormat, { records: records.slice(0, kept) });
    shareSnapshots(store.home, runId, id);
    copy(join(root, `work-${kept}`), cwd);
    copy(join(root, `branches-${kept}`), join(store.home, "branches", id));
    return id;
  };
  for (const kept of cuts) {
    const id = stoppedAfter(kept);
    const resumed = await scratch.resume({ runId: id }, options);
    expect({ kept, reason: resumed.reason }).toEqual({ kept, reason });
    expect({ kept, lines: scratch.read("list").trim().split("\n").sort() }).toEqual({
      kept,
      lines: ["1", "2", "start"],
    });
    expect((await diffRun(store, id)).paths).toEqual(["by1", "by2", "list"]);
    const notes = readRun(store, id).stages.flatMap(({ landing, detail }) => (landing?.step === "land" ? detail : []));
    expect({ kept, notes }).toEqual({ kept, notes: Array(2).fill(expect.stringContaining("the merge modified list")) });
  }

  // The last landing has written its files and not yet said so, and a person edits its line before the resume.
  const id = stoppedAfter(records.findLastIndex(({ key }) => key === "landing.written"));
  const edited = scratch.read("list").replace(/\n$/, " and mine\n");
  scratch.write("list", edited);
  expect((await scratch.resume({ runId: id }, options)).reason).toContain("it was cut short");
  expect(scratch.read("list")).toBe(edited);
}, 120_000);
