import { runPipeline } from "@attractor/pipeline";
import { afterAll, expect, it, vi } from "vitest";
import { graph } from "../../pipeline/test/walk.js";
import { handlers } from "./scripted-handlers.mjs";
import { createTeam } from "./team.js";

const AT_ONCE = 8;

/** A stage costs several pushes, so a loop that the suite runs to its hundredth visit gets a lower bound on both drivers. */
const LONG_WALK = 60;
const LOWER_BOUND = { maxVisits: 5 };

// The engine's own suites run here as they are, and each graph and script that they walk is noted.
const { walks } = vi.hoisted(() => ({ walks: new Map() }));
vi.mock("../../pipeline/test/walk.js", async (original) => {
  const real = await original();
  const walk = (body, script = {}, options = {}) => {
    const walked = real.walk(body, script, options);
    const bound = walked.orders.length > LONG_WALK ? LOWER_BOUND : {};
    walks.set(JSON.stringify([body, script, options]), {
      body,
      script,
      options: { ...options, ...bound },
      status: walked.status,
    });
    return walked;
  };
  return { ...real, walk };
});
await import("../../pipeline/src/engine/routing.test.js");
await import("../../pipeline/src/engine/branches.test.js");

const team = createTeam();
afterAll(() => team.close());

/** Branches may finish in any order, so each is taken by itself. A race for the first success leaves only the rest. */
async function outline(body, run) {
  const byCursor = new Map([["main", []]]);
  const { status, reason } = await run(({ type, cursor, parent, id, node, attempt }) => {
    if (type === "branch_started") byCursor.set(cursor, [...byCursor.get(parent), `[${id}]`]);
    if (type === "stage_started") byCursor.get(cursor).push(attempt === 1 ? node : "again");
  });
  const paths = [...byCursor.values()].map((path) => path.join(" "));
  return { status, reason, paths: body.includes("first_success") ? paths.slice(0, 1) : paths.sort() };
}

it("takes the same paths on workers as locally, for every graph of the routing suite", async () => {
  const [runs] = await Promise.all([team.connect(), team.startScriptedWorker(), team.startScriptedWorker()]);
  const { queue } = team;
  // A fan-in that asks a model cannot be scripted without replacing the join itself.
  const queued = [...walks.values()].filter(({ body }) => !body.includes("join [prompt=")).reverse();
  expect(queued.length).toBeGreaterThan(70);

  async function work() {
    const { cwd, remote } = team.project("start -> exit");
    for (let walk = queued.shift(); walk; walk = queued.shift()) {
      const { body, script, options } = walk;
      const given = { ...options, cwd, handlers, variables: { script: JSON.stringify(script) } };
      const local = await outline(body, (onEvent) => runPipeline(graph(body), { ...given, snapshots: false, onEvent }));
      const onWorkers = await outline(body, async (onEvent) =>
        (await runs.start(graph(body), { ...given, remote, queue })).follow({ onEvent }),
      );
      expect(onWorkers, body).toEqual(local);
      // The engine's suite runs no fan-in, so it lacks the context that a real one sets.
      if (!body.includes("parallel.fan_in.")) expect(onWorkers.status, body).toBe(walk.status);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
});
