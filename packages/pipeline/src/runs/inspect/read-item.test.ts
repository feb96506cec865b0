import { describe, expect, it } from "vitest";
import { createScratch, forEach, tool } from "../../../test/scratch.js";
import { graph } from "../../../test/walk.js";
import { LocalRuns } from "../../index.js";

async function createRuns(files, script) {
  const scratch = await createScratch(files, script);
  return { ...scratch, runs: new LocalRuns(scratch.store) };
}

describe("naming an item", () => {
  it("goes by label, then by number, and into nested and earlier lists", async () => {
    const { run, runs } = await createRuns();
    const { runId } = await run(`${tool("find", "printf 'src/a\\n1\\n'", "output_key=found")}
      each [shape=component, for_each=found, as=outer]  ${tool("list", 'echo x; echo "only-$outer"', "output_key=parts")}
      inner [shape=component, for_each=parts]  ${tool("work", "true")}  inner_join [shape=tripleoctagon]  join [shape=tripleoctagon]
      again [shape=component, for_each=found]  ${tool("more", "true")}  last_join [shape=tripleoctagon]
      start -> find -> each -> list -> inner -> work -> inner_join -> join -> again -> more -> last_join -> exit`);
    const named = async (reference) => {
      const { fullLabel, stages } = await runs.readItem(runId, reference);
      return `${fullLabel}: ${stages[0].node}`;
    };
    expect(await named("1")).toBe("1: more");
    expect(await named("#1")).toBe("src/a: more");
    expect(await named("each:src/a")).toBe("src/a: list");
    expect(await named("each:#1/2")).toBe("src/a / only-src/a: work");
    expect(await named("src/a / x")).toBe("src/a / x: work");
    expect(await named("only-1")).toBe("1 / only-1: work");
    await expect(named("x")).rejects.toThrow(/2 items are called "x". Name one, as in ".* \/ x"/);
    await expect(named("scr/a")).rejects.toThrow("Did you mean `src/a`? Give a label, or a number from 1 to 2.");

    const started = [];
    for await (const event of runs.events(runId, { item: "each:1" })) {
      if (event.type === "stage_started") started.push(event.node);
    }
    expect(started).toEqual(["list", "inner", "work", "work", "inner_join"]);
  });
});

describe("an item's diff", () => {
  it("is what it landed, after a second try too, or else the work that did not land", async () => {
    const { run, runs } = await createRuns({ list: "start\n" });
    const work = tool("work", 'echo "$item" >> list; test "$item" != bad');
    const { runId } = await run(forEach("printf 'a\\nb\\nbad\\n'", work, "workspace=queue"), { snapshots: true });
    for (const item of ["a", "b", "bad"]) {
      const { paths, diff } = await runs.diff(runId, undefined, { item });
      expect(paths).toEqual(["list"]);
      expect(diff.match(/^\+\w+$/gm)).toEqual([`+${item}`]);
    }
  });
});

describe("a child run inside an item", () => {
  it("asks for that item, and hears only what that item is told", async () => {
    const child = graph(
      `ask [shape=hexagon, label="Go?"] work [prompt="Work"] start -> ask  ask -> work [label="Yes"]  work -> exit`,
    );
    const { run, runs, resume, store } = await createRuns({ "child.dot": child });
    const work = 'work [shape=house, "stack.child_dotfile"="child.dot"]\n';
    const { runId } = await run(forEach("printf 'a\\nb\\n'", work, "workspace=shared"));
    expect((await runs.readItem(runId, "b")).questions).toMatchObject([{ stage: "ask", item: "b" }]);
    await runs.steer(runId, { text: "Only for b", item: "b" });
    await runs.answer(runId, { value: "Yes", item: "a" });
    expect(await resume({ runId })).toMatchObject({ status: "paused" });
    expect(store.inbox(runId)).toMatchObject([{ body: { text: "Only for b" } }]);
    await expect(runs.steer(runId, { text: "Late", item: "a" })).rejects.toThrow('The item "a" has ended');

    await runs.answer(runId, { value: "Yes", item: "b" });
    expect(await resume({ runId })).toMatchObject({ status: "success" });
    const heard = [];
    for await (const { event } of runs.events(runId, { item: "b" }))
      if (event?.type === "steered") heard.push(event.text);
    expect(heard).toEqual(["Only for b"]);
  });
});

describe("an item of a queue", () => {
  it("tells that it had nothing to land, or what land_command printed", async () => {
    const { run, runs } = await createRuns();
    const work = tool("work", 'test "$item" = idle || touch "$item"');
    const { runId } = await run(forEach("echo idle; echo good; echo bad", work, 'land_command="! ls bad 2>/dev/null"'));
    expect(await runs.readItem(runId, "idle")).toMatchObject({
      status: "success",
      reason: "there was nothing to land",
    });
    expect(await runs.readItem(runId, "good")).toMatchObject({ status: "success", reason: undefined });
    expect((await runs.readItem(runId, "bad")).stages.at(-1).failedOutput).toBe("bad");
  });
});
