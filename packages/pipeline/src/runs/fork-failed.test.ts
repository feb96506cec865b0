import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createScratch, tool } from "../../test/scratch.js";
import { graph } from "../../test/walk.js";
import { sourceFromText } from "../language/read-source.js";

const fan = (id, key, more = "") =>
  `${id} [shape=component, for_each="${key}", max_parallel=1, ${more}] ${id}_join [shape=tripleoctagon]\n`;

/** `work` notes each item that it is paid for, and fails those that are named in `bad`. Both lie outside the workspace. */
async function sweep(bad) {
  const scratch = await createScratch({ kept: "" });
  const [paidFile, badFile] = [join(scratch.root, "paid"), join(scratch.root, "bad")];
  const setBad = (...items) => writeFileSync(badFile, items.map((item) => `${item}\n`).join(""));
  setBad(...bad);
  const work = (id = "work", name = "$item", more = "") =>
    tool(
      id,
      `echo "${name}" >> ${paidFile}; if grep -qx "${name}" ${badFile}; then exit 1; fi; echo "did ${name}" | tee "${name}"`,
      more,
    );
  return {
    ...scratch,
    setBad,
    work,
    body: (more = "", after = "") => `${tool("find", "printf 'a\\nb\\nc\\nd\\n'", "output_key=list")}
      ${fan("each", "list", more)} ${work("work", "$item", "goal_gate=true")}
      start -> find -> each -> work -> each_join ${after} -> exit`,
    /** What was paid for since it was last asked. */
    paid() {
      const items = readFileSync(paidFile, "utf8").trim().split("\n").join(" ");
      writeFileSync(paidFile, "");
      return items;
    },
    again: (run, options) => scratch.fork(run, { failed: true, ...options }),
  };
}

describe("a fork of the failed items", () => {
  it("runs only those, as does a fork of it, and what follows the join sees them all", async () => {
    const { run, again, body, paid, setBad, root } = await sweep(["b", "d"]);
    const first = await run(body());
    expect(paid()).toBe("a b c d");
    setBad("d");
    const second = await again(first);
    expect(second).toMatchObject({ status: "fail", reason: expect.stringMatching(/1 of 4 items failed\n- d:/) });
    expect(paid()).toBe("b d");
    setBad();
    const third = await again(second);
    expect(third.status).toBe("success");
    expect(paid()).toBe("d");
    const [file] = readdirSync(third.runDir, { recursive: true }).filter((path) => path.endsWith("results.json"));
    const results = JSON.parse(readFileSync(join(third.runDir, file), "utf8"));
    expect(results.map(({ item, output }) => `${item}: ${output.trim()}`)).toEqual(
      [..."abcd"].map((item) => `${item}: did ${item}`),
    );
    await expect(again(third)).rejects.toThrow(/has no failed item\.$/);
    await expect(again(first, { cwd: join(root, "elsewhere") })).rejects.toThrow(/has no snapshots/);
  });

  it("takes a pipeline whose items go another way", async () => {
    const { run, again, body, paid, read } = await sweep(["b"]);
    const first = await run(body());
    const edited = `${tool("other", 'echo "$item" >> others')} ${body().replace("each -> work -> each_join", "each -> other -> each_join")}`;
    const source = await sourceFromText(graph(edited.replace(/\bwork \[.*\n/, "")));
    paid();
    expect((await again(first, { source })).status).toBe("success");
    expect(read("others")).toBe("b\n");
    const renamed = await sourceFromText(graph(body().replaceAll(/\beach\b/g, "every")));
    await expect(again(first, { source: renamed })).rejects.toThrow(/those of each, and this pipeline has no such/);
  });

  it("of a paused run has a pilot of its own, and then does the items that had not begun", async () => {
    const { run, again, resume, body, paid, setBad } = await sweep(["b"]);
    const first = await run(body("pilot=2"));
    expect(paid()).toBe("a b");
    setBad();
    const fork = await again(first);
    expect(fork).toMatchObject({ status: "paused", reason: expect.stringContaining("2 of 3 items") });
    expect(paid()).toBe("b c");
    await expect(again(fork)).rejects.toThrow(/no failed item\. To go on with it: attractor resume/);
    expect((await resume(fork)).status).toBe("success");
    expect(paid()).toBe("d");
  });

  it.each([
    ["shared", "y2"],
    ["queue", "y1 y2"],
  ])("in nested lists runs again what did not reach the workspace: %s", async (workspace, expected) => {
    const { run, again, work, paid, setBad, has } = await sweep(["y2"]);
    const first = await run(
      `${tool("find", "echo x; echo y", "output_key=outer")} ${tool("parts", "seq 2", "output_key=inner")}
      ${fan("each", "outer", `workspace=${workspace}`)} ${fan("part", "inner", "as=n")} ${work("work", "$item$n")}
      start -> find -> each -> parts -> part -> work -> part_join -> each_join -> exit`,
      { snapshots: true },
    );
    paid();
    setBad();
    expect((await again(first)).status).toBe("success");
    expect(paid()).toBe(expected);
    expect(["x1", "x2", "y1", "y2"].filter((name) => !has(name))).toEqual([]);
  });

  it("keeps the fixed branches beside a list, and their merged work", async () => {
    const { run, again, work, paid, setBad, read } = await sweep(["2"]);
    const first = await run(
      `${tool("find", "seq 2", "output_key=list")} ${fan("each", "list")} ${work()} ${work("side", "side")}
      both [shape=component, workspace=merge, max_parallel=1] both_join [shape=tripleoctagon]
      start -> find -> both  both -> side -> both_join  both -> each -> work -> each_join -> both_join -> exit`,
      { snapshots: true },
    );
    paid();
    setBad();
    expect((await again(first)).status).toBe("success");
    expect(paid()).toBe("1 2");
    expect(read("side") + read("1")).toBe("did side\ndid 1\n");
  });

  it("begins at the node that took on an earlier one's failures", async () => {
    const { run, again, body, work, paid, setBad } = await sweep(["a", "b", "b+"]);
    const second = `${fan("rest", "parallel.failed")} ${work("harder", "$item+")}`;
    const first = await run(second + body("", "-> rest -> harder -> rest_join").replace(", goal_gate=true", ""));
    paid();
    setBad("a", "b");
    expect((await again(first)).status).toBe("success");
    expect(paid()).toBe("b+");
  });

  it("keeps a later list's work but for the failed items, and repeats a later list of checks", async () => {
    const { run, again, body, work, paid, setBad, root } = await sweep(["b"]);
    const later = `${fan("next", "list")} ${work("more", "$item+")} ${fan("last", "list")}
      ${tool("check", `echo "$item?" >> ${root}/paid`, "goal_gate=true")}`;
    const after = "-> next -> more -> next_join -> last -> check -> last_join";
    const first = await run(later + body("join_policy=wait_all", after), { snapshots: true });
    paid();
    setBad();
    expect((await again(first)).status).toBe("success");
    expect(paid()).toBe("b b+ a? b? c? d?");
  });

  it("repeats the items that only checked, if a later stage changed the files", async () => {
    const { run, again, paid, root } = await sweep([]);
    const first = await run(
      `${tool("find", "seq 2", "output_key=list")} ${fan("each", "list")} ${tool("spoil", "touch spoilt; false")}
      ${tool("check", `echo "$item" >> ${root}/paid; test "$item" = "$(test -e spoilt && echo 2 || echo 1)"`, "goal_gate=true")}
      start -> find -> each -> check -> each_join  each_join -> exit [condition="outcome=success"]
      each_join -> spoil [condition="outcome!=success"]  spoil -> exit`,
      { snapshots: true },
    );
    paid();
    expect((await again(first)).status).toBe("fail");
    expect(paid()).toBe("1 2");
  });

  it("has the result in another folder, and refuses a workspace that has lost it", async () => {
    const { run, again, body, setBad, root, cwd } = await sweep(["b"]);
    const first = await run(body("workspace=queue"), { snapshots: true });
    setBad();
    for (const name of "acd") rmSync(join(cwd, name));
    await expect(again(first)).rejects.toThrow(/was taken back, in a, c.* d/);
    const elsewhere = join(root, "elsewhere");
    mkdirSync(elsewhere);
    expect((await again(first, { cwd: elsewhere })).status).toBe("success");
    expect(readdirSync(elsewhere)).toEqual(["a", "b", "c", "d", "kept"]);
  });

  it("in a worktree goes on from the last commit, also after a fork that landed nothing", async () => {
    const { run, again, body, setBad, commit, git } = await sweep(["b"]);
    commit();
    const first = await run(body("workspace=queue"), { snapshots: true, worktree: true });
    const second = await again(first);
    setBad();
    const { worktree } = await again(second);
    expect(git("log", "--format=%s", worktree.branch)).toBe("each: b\neach: d\neach: c\neach: a\nFirst");
  });

  it("cannot also begin at a stage", async () => {
    const { run, again, body } = await sweep(["b"]);
    await expect(again(await run(body()), { from: "find" })).rejects.toThrow(/either `from`.* or `failed`/);
  });
});
