import { describe, expect, it } from "vitest";
import { forEach, tool } from "../../../../packages/pipeline/test/scratch.js";
import { graph } from "../../../../packages/pipeline/test/walk.js";
import { createScratch } from "../../test/scratch.js";

describe("following items", () => {
  it("logs a bounded number of lines across a pilot, and shows each item's status, log and diff", async () => {
    const work = tool("work", 'case "$item" in file-2) echo two > two.txt;; *5) echo "broke $item"; exit 1;; esac');
    const scratch = createScratch({ "p.dot": graph(forEach("seq -f file-%g 60", work, "pilot=2, max_parallel=1")) });
    const pilot = await scratch.run("run", "p.dot");
    expect(pilot.stdout).toMatch(/- file-2: success\nSo far they cost \$0\.00\. The rest is projected/);
    expect(pilot.stdout).toMatch(/Items of each: +2 of 60 done\n/);
    expect(pilot.stdout).toMatch(/See what changed: +attractor diff /);
    expect((await scratch.run("status")).stdout).toMatch(/^each +paused/m);

    const { stdout, stderr } = await scratch.run("resume", "last");
    expect(stderr).not.toMatch(/^[▸✓✗] work/m);
    expect(stderr).toMatch(/✗ #55 file-55 .* exited with status 1/);
    expect(stderr).not.toContain("file-54");
    expect(stderr).toMatch(/each █+▓+[▒░]+ 20 of 60 done, 2 failed/);
    expect(stderr).toMatch(/each █+▓+ 54 of 60 done, 6 failed\n/);
    expect(stdout.match(/file-55/g)).toHaveLength(1);
    expect(stdout).toMatch(/See the failed items: +attractor status \S+ --items failed/);

    const [all, failed, one, log, diff, unknown] = await Promise.all([
      scratch.run("status"),
      scratch.run("status", "--items", "failed", "--json"),
      scratch.run("status", "--item", "15"),
      scratch.run("logs", "--item", "file-15", "--json"),
      scratch.run("diff", "--item", "file-2"),
      scratch.run("logs", "--item", "fiel-15"),
    ]);
    expect(all.stdout).toMatch(/✗ #55 file-55[\s\S]*and 40 more items: attractor status \S+ --items\n/);
    expect(failed.lines[0].map(({ number }) => number)).toEqual([5, 15, 25, 35, 45, 55]);
    expect(one.stdout).toMatch(/^file-15 {2}✗ fail[\s\S]*\n {2}\| broke file-15\n[\s\S]*\nwork +fail/);
    expect(new Set(log.lines.map(({ cursor }) => cursor)).size).toBe(1);
    expect(log.lines.at(-1)).toMatchObject({ type: "branch_completed", id: "file-15" });
    expect(diff.stdout).toContain("+two");
    expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining("Did you mean `file-15`?") });
  });

  it("says which item asks, and answers and steers only the one that is named", async () => {
    const body = `${tool("find", "printf 'a b\\n\\033]0;x\\007c\\n'", "output_key=found")} each [shape=component, for_each=found]
      ask [shape=hexagon, label="Keep it?"] ${tool("keep", 'echo "$item" >> kept')} join [shape=tripleoctagon]
      start -> find -> each -> ask  ask -> keep [label="Yes"]  ask -> join [label="No"]  keep -> join -> exit`;
    const scratch = createScratch({ "p.dot": graph(body) });
    const asked = await scratch.run("run", "p.dot");
    expect(asked.stdout).toContain("ask (for a b) waits for an answer: Keep it?");
    expect(asked.stdout).toMatch(/attractor answer \S+ --item 'a b' CHOICE/);
    expect(asked.stdout + asked.stderr).not.toMatch(/[^\P{Cc}\n]/u);

    expect((await scratch.run("answer", "last", "--node", "ask", "Yes")).stderr).toContain(
      "Name the item: ask (for a b)",
    );
    expect((await scratch.run("answer", "last", "--item", "2", "No")).code).toBe(0);
    expect((await scratch.run("answer", "last", "--item", "a b", "Yes")).stdout).toContain("Answered ask (for a b).");
    expect((await scratch.run("steer", "last", "--item", "3", "Hurry")).stderr).toContain("a number from 1 to 2");
    expect((await scratch.run("resume", "last")).code).toBe(0);
    expect(scratch.read("kept")).toBe("a b\n");
  });
});
