import { expect, it } from "vitest";
import { createServed, graph, tool } from "../../test/served.js";

const MODEL = { untrusted: true };
const think = "a [prompt=x] start -> a -> exit";
const managing = (file, more = "") => `m [shape=house, "stack.child_dotfile"="${file}" ${more}] start -> m -> exit`;
const refusal = (promise) => promise.then(JSON.stringify, ({ code, message }) => `${code}: ${message}`);

it("lets a model raise no limit above the host's, in a request or in a pipeline", async () => {
  const defaultBounds = { maxCostUsd: 1e-9, maxDurationMs: 60_000 };
  const { service, reaches } = await createServed({ runOptions: { defaultBounds, maxTokensTotal: 9000 } });
  const dot = graph("max_cost=1000; a [prompt=x] b [prompt=y] start -> a -> b -> exit");
  const { id } = await service.start({ dot }, MODEL);
  expect((await reaches(id, "paused")).pauses).toMatchObject([{ cause: "max_cost" }]);

  for (const raised of [{ maxCostUsd: 1 }, { maxTokensTotal: 9001 }, { maxVisits: 101 }, { maxDurationMs: 60_001 }]) {
    const wanted = `forbidden: ${Object.keys(raised)} may be at most`;
    expect(await refusal(service.start({ dot, ...raised }, MODEL))).toContain(wanted);
    expect(await refusal(service.resume(id, raised, MODEL))).toContain(wanted);
  }
  await service.resume(id, { maxCostUsd: 1 });
  await reaches(id, "success");
});

it("holds a node of a child pipeline to the host's limit of visits", async () => {
  const files = { "loop.dot": graph('a [prompt=x, max_visits=900] start -> a -> a; a -> exit [condition="x=y"]') };
  const { service, reaches } = await createServed({ files, runOptions: { defaultBounds: { maxVisits: 2 } } });
  const { id } = await service.start({ dot: graph(managing("loop.dot")) }, MODEL);
  expect((await reaches(id, "paused")).reason).toContain("max_visits allows 2");
});

it("lets a model bring no command to a host that is read-only", async () => {
  const files = {
    "own.dot": graph(`vars="what=true"; ${tool("t", 'bash -c "$what"')} start -> t -> exit`),
    "needy.dot": graph(`vars="what"; ${tool("t", 'bash -c "$what"')} start -> t -> exit`),
    "told.dot": graph(`goal=true; ${tool("t", 'bash -c "$goal"')} start -> t -> exit`),
  };
  const { service, reaches } = await createServed({ files, runOptions: { permissions: "read-only" } });
  const command = graph(`${tool("t", "touch made")} start -> t -> exit`);
  for (const request of [
    { dot: command },
    { dot: graph('t [shape=parallelogram, script="touch made"] start -> t -> exit') },
    { dot: graph(`${think}; a [verify_command="touch made"]`) },
    { dot: graph(`${think}; "tool_hooks.pre"="touch made"`) },
    { dot: graph(managing("needy.dot", ', "var.what"="touch made"')) },
    { dot: graph('p [type="goal.plan", plan_file=made] start -> p -> exit') },
    { file: "own.dot", vars: { what: "touch made" } },
    { file: "told.dot", goal: "touch made" },
    { pipeline: "fix-tests", vars: { test: "touch made" } },
  ]) {
    expect(await refusal(service.start(request, MODEL))).toMatch(/^forbidden: .* read-only, so/);
  }
  for (const request of [{ file: "own.dot" }, { dot: graph(think) }, { dot: command, simulate: true }]) {
    await reaches((await service.start(request, MODEL)).id, "success");
  }
});
