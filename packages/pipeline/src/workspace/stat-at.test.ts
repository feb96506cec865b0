import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createScratch } from "../../test/scratch.js";
import { startGoal } from "../index.js";

describe("a path that leads through a file", () => {
  it("is refused as a workspace, and as the place for a plan", async () => {
    const { start, cwd, store, client } = await createScratch({ notes: "" });
    const inside = join(cwd, "notes/inside");
    await expect(start("start -> exit", { cwd: inside })).rejects.toThrow(`The workspace ${inside} is not a folder.`);
    const planFile = join(inside, "plan.dot");
    await expect(startGoal("Go", { cwd, store, client, planFile })).rejects.toThrow(`there is no folder ${inside}`);
  });

  it("is no status file, and does not fail the stage whose prompt names it", async () => {
    const { run } = await createScratch({ ".ai": "" });
    const result = await run('a [prompt="Write .ai/status.json"] start -> a -> exit');
    expect([result.status, result.failures]).toEqual(["success", []]);
  });
});
