import { expect, it } from "vitest";
import { createScratch } from "../../test/scratch.js";

it("says what to use where there is no terminal", async () => {
  expect(await createScratch().run("watch")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(/needs a terminal.*attractor runs/),
  });
});
