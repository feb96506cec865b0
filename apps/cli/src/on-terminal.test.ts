import { describe, expect, it } from "vitest";
import { hasProgram } from "../../../test/machine.js";
import { onTerminal } from "../test/on-terminal.js";
import { createScratch } from "../test/scratch.js";

const GATED = `digraph Gated {
  work [shape=parallelogram, tool_command="echo working"] ask [shape=hexagon, label="Ship it?"]
  start -> work -> ask; ask -> exit [label="[Y] Yes"] ask -> work [label="[N] No"]
}`;

describe.runIf(hasProgram("python3"))("on a terminal", () => {
  it("a run asks at its gate until it gets a choice, and watch then lists it", async () => {
    const scratch = createScratch({ "p.dot": GATED });
    const run = onTerminal(scratch, "run", "p.dot", "--no-snapshots");
    await run.sees(/Ship it\?.*\[N\] No/s);
    run.press("maybe\r");
    await run.sees(/does not name one of the choices.*Choose: /s);
    run.press("y\r");
    expect(await run.ended).toEqual({ code: 0, shown: expect.stringContaining("Succeeded") });

    const watch = onTerminal(scratch, "watch");
    await watch.sees("Gated");
    watch.press("q");
    expect((await watch.ended).code).toBe(0);
  });

  it("trust shows what would take effect, and changes nothing without a yes", async () => {
    const scratch = createScratch({ ".attractor/config.toml": '[permissions]\nallow = ["shell(make)"]\n' });
    const trust = onTerminal(scratch, "trust");
    await trust.sees(/shell\(make\).*\[y\/N\]/s);
    trust.press("\r");
    expect((await trust.ended).code).toBe(1);
    expect((await scratch.run("config")).stdout).toMatch(/until you run `attractor trust`:\n# .*shell\(make\)/);
  });
});
