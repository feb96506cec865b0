import { existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { calls, createScratch, done, reports, textOf, tool, until } from "../../test/scratch.js";

const fan = (a, b, more = "", after = "join -> exit") =>
  `fan [shape=component, ${more}] join [shape=tripleoctagon] ${tool("a", a)}${tool("b", b)} start -> fan fan -> {a b} {a b} -> join\n${after}`;
const seven = { f: "1\n2\n3\n4\n5\n6\n7\n" };

describe("branches in one workspace", () => {
  it("all reach the stage after the join, in edge order and whole", async () => {
    const scratch = await createScratch();
    const first = "until test -f b; do sleep 0.02; done; echo left$((1+1)); seq 9000";
    await scratch.run(fan(first, "touch b; echo right$((2+2)); false", "", "join -> sum -> exit"));
    expect(scratch.prompt(0)).toMatch(/a: success\nleft2\n1\n.*\n4500\n.*b: fail\n.*right4/s);
  });

  it("can all be agents that write at the same time", async () => {
    const scratch = await createScratch({}, ({ turn, request }) =>
      turn > 0 ? done() : calls("write_file", { file_path: /stage "(\w)"/.exec(textOf(request))[1], content: "x" }),
    );
    const result = await scratch.run("fan [shape=component] start -> fan fan -> {a b c} {a b c} -> exit", {
      snapshots: true,
    });
    expect([result.status, readdirSync(scratch.cwd)]).toEqual(["success", ["a", "b", "c"]]);
  });

  it("show a failed one in the result, though the run goes on", async () => {
    const result = await (await createScratch()).run(fan("true", "exit 4", "join_policy=wait_all"));
    expect(result).toMatchObject({
      status: "success",
      failures: [{ node: "b", reason: expect.stringContaining("status 4") }],
    });
  });

  it("have stopped before the run goes on, if first_success cancelled them", async () => {
    const slow = "trap 'sleep 0.3; touch stopped; exit' TERM; touch began; sleep 60 & wait";
    const quick = "until test -f began; do sleep 0.02; done";
    const body = fan(
      slow,
      quick,
      "join_policy=first_success",
      `${tool("after", "test -f stopped")} join -> after -> exit`,
    );
    expect((await (await createScratch()).run(body)).status).toBe("success");
  });

  it.each(["shared", "merge"])("each read their own status.json, with workspace=%s", async (workspace) => {
    const scratch = await createScratch({}, async ({ turn, request }) => {
      const isA = textOf(request).includes('stage "a"');
      if (turn === 0 && !isA) await until(() => scratch.client.requests.length > 2);
      if (turn === 1 && isA) await until(() => scratch.client.requests.length > 3);
      const content = JSON.stringify({ outcome: isA ? "fail" : "success" });
      return turn > 0 ? "Done." : calls("write_file", { file_path: "status.json", content });
    });
    const body = `fan [shape=component, workspace=${workspace}, join_policy=wait_all] node [prompt="Write status.json"] start -> fan fan -> {a b} {a b} -> exit`;
    expect(await scratch.run(body)).toMatchObject({ status: "success", failures: [{ node: "a" }] });
  });

  it("fail a fan-in that none led to", async () => {
    expect((await (await createScratch()).run("j [shape=tripleoctagon] start -> j -> exit")).reason).toMatch(
      /no parallel node/,
    );
  });
});

describe("workspace=merge", () => {
  it("combines edits, additions and deletions, and removes the copies", async () => {
    const scratch = await createScratch({ ...seven, old: "x" });
    const result = await scratch.run(
      fan("sed -i s/1/one/ f; rm old", "sed -i s/7/seven/ f; mkdir d; echo y > d/new", "workspace=merge"),
    );
    expect([scratch.read("f"), scratch.has("old"), scratch.read("d/new")]).toEqual([
      "one\n2\n3\n4\n5\n6\nseven\n",
      false,
      "y\n",
    ]);
    expect(readdirSync(join(scratch.store.home, "branches", result.runId))).toEqual([]);
  });

  it("names the files of a conflict, changes nothing, and keeps what each branch changed", async () => {
    const scratch = await createScratch(seven);
    const result = await scratch.run(fan("echo a > f; touch fine", "echo b > f", "workspace=merge"));
    expect([result.status, scratch.read("f"), scratch.has("fine")]).toEqual(["fail", seven.f, false]);
    const [, copies] = /conflict with others: f\. .* are in (.*)/.exec(result.reason);
    expect(existsSync(join(copies, "branch-2-1/changed/fine"))).toBe(true);
  });

  it("sets aside what a branch wrote to ignored files, and says where", async () => {
    const scratch = await createScratch({ ".gitignore": "gen/\n", "gen/old": "" });
    await scratch.run(fan("sleep 0.02; echo plan > gen/new", "true", "workspace=merge"));
    const [, folder] = /a wrote to ignored files \(gen\).* in (.*)/.exec(scratch.eventsOf("warning")[0].message);
    expect([readdirSync(join(folder, "gen")), scratch.has("gen/new")]).toEqual([["new"], false]);
  });

  it("holds at most five copies at a time for 200 branches at max_parallel=4", async () => {
    const scratch = await createScratch({ f: "" });
    const ids = Array.from({ length: 200 }, (_, index) => `b${index}`).join(" ");
    let most = 0;
    const counting = ({ workspace, runId }) => {
      const names = readdirSync(join(scratch.store.home, "branches", runId));
      most = Math.max(most, names.filter((name) => name.startsWith("copy-")).length);
      return { status: existsSync(join(workspace, "f")) ? "success" : "fail" };
    };
    const body = `fan [shape=component, workspace=pick, max_parallel=4] node [type=counting] ${ids}
      start -> fan -> {${ids}} -> exit`;
    expect((await scratch.run(body, { handlers: { counting } })).status).toBe("success");
    expect(most).toBe(4);
  });

  it("leaves out what a failed branch did", async () => {
    const scratch = await createScratch();
    await scratch.run(fan("touch good", "touch half; false", "workspace=merge"));
    expect(readdirSync(scratch.cwd)).toEqual(["good"]);
  });

  it("gives each branch its own ignored files, links and git", async () => {
    const scratch = await createScratch({
      ".gitignore": "node_modules/\n",
      "node_modules/dep/index.js": "",
      "lib/index.js": "exports.n = 1",
    });
    symlinkSync(join(scratch.cwd, "lib"), join(scratch.cwd, "node_modules/lib"));
    scratch.commit();
    const a = `echo 'exports.n = 2' > lib/index.js; node -e 'require("dep"); process.exit(require("lib").n - 2)'`;
    const b = "echo x >> node_modules/dep/index.js; touch new; git add new; test \"$(git status --short)\" = 'A  new'";
    expect((await scratch.run(fan(a, b, "workspace=merge, join_policy=all_success"))).status).toBe("success");
    expect([scratch.read("node_modules/dep/index.js"), scratch.git("status", "--short")]).toEqual([
      "",
      "M lib/index.js\n?? new",
    ]);
  });

  it("makes a large folder of dependencies lead into the copy too, and puts it back for the next branch", async () => {
    const packages = Array.from({ length: 30 }, (_, index) => [`node_modules/p${index}/index.js`, "as installed"]);
    const scratch = await createScratch({
      ".gitignore": "node_modules\n",
      "lib/f": "",
      ...Object.fromEntries(packages),
    });
    scratch.write("node_modules/.bin/tool", `exec ${scratch.cwd}/lib/f`);
    symlinkSync(join(scratch.cwd, "lib"), join(scratch.cwd, "node_modules/p0/lib"));
    const command = `cd node_modules; test p0/lib -ef ../lib; grep "$OLDPWD/lib/f" .bin/tool
      grep "as installed" p7/index.js p8/index.js | wc -l | grep 2; echo spoilt > p7/index.js; rm -r p8`;
    expect((await scratch.run(fan(command, command, "workspace=merge, max_parallel=1"))).reason).toBeUndefined();
    expect(scratch.read("node_modules/p7/index.js")).toBe("as installed");
  });

  it("gives a package of a repository what is above it too", async () => {
    const scratch = await createScratch({ ".gitignore": "node_modules/\n", "node_modules/dep.js": "", "pkg/f": "" });
    scratch.commit();
    const body = fan(`node -e 'require("dep")' && touch a`, "git diff --quiet && touch b", "workspace=merge");
    await scratch.run(body, { cwd: join(scratch.cwd, "pkg") });
    expect(readdirSync(join(scratch.cwd, "pkg"))).toEqual(["a", "b", "f"]);
  });

  it("fails if a finished branch's copy has gone", async () => {
    const scratch = await createScratch();
    const first = await scratch.run(
      `fan [shape=component, workspace=merge] g [shape=hexagon] ${tool("a", "touch a")} start -> fan fan -> {a g} {a g} -> exit`,
    );
    rmSync(join(scratch.store.home, "branches"), { recursive: true });
    expect((await scratch.resume(first, { autoApprove: true })).reason).toMatch(/workspace of the branch a is gone/);
  });

  it("nests, and keeps a branch's work and the user's edits over a pause", async () => {
    const scratch = await createScratch();
    const first =
      await scratch.run(`node [shape=component, workspace=merge] outer inner g [shape=hexagon] j [shape=tripleoctagon]
      ${["x", "y", "z"].map((id) => tool(id, `touch ${id}`)).join("")}
      start -> outer outer -> {inner z} inner -> {x y} {x y} -> j -> g -> exit z -> exit`);
    expect([first.status, readdirSync(scratch.cwd)]).toEqual(["paused", []]);
    scratch.write("mine", "");
    await scratch.resume(first, { autoApprove: true });
    expect(readdirSync(scratch.cwd)).toEqual(["mine", "x", "y", "z"]);
  });
});

describe("workspace=pick", () => {
  const scoring = (name, score) =>
    `echo ${name} > f; echo '{"outcome": "success", "context_updates": {"score": ${score}}}' > $ATTRACTOR_STATUS_FILE`;

  const judged = fan(scoring("A", 1), scoring("B", 2), "workspace=pick", 'join [prompt="Which?"] join -> exit');

  it.each([reports("fail"), { text: "No.", finishReason: "content_filter" }])(
    "keeps none if the model says %j",
    async (reply) => {
      const scratch = await createScratch({}, [reply]);
      expect([(await scratch.run(judged)).status, scratch.has("f")]).toEqual(["fail", false]);
    },
  );

  it("runs the branches again for a fork of its fan-in", async () => {
    const scratch = await createScratch({}, ["a", "b"]);
    await scratch.fork(await scratch.run(judged, { snapshots: true }), { from: "join" });
    expect(scratch.read("f")).toBe("B\n");
  });

  it("keeps the branch with the best status and score", async () => {
    const scratch = await createScratch();
    await scratch.run(
      fan(scoring("A", 1), scoring("B", 2), "workspace=pick", 'join -> exit [condition="parallel.fan_in.best_id=b"]'),
    );
    expect(scratch.read("f")).toBe("B\n");
  });

  it.each([
    [reports("success", { preferred_label: "a" }), "A\n", 0],
    ["Both work, but b is untidy.\nBest: a", "A\n", 0],
    [done("Either will do."), "B\n", 1],
  ])("keeps the branch that a model names in %j, having seen the changes", async (reply, kept, warnings) => {
    const scratch = await createScratch({}, [reply]);
    await scratch.run(
      fan(scoring("A", 1), scoring("B", 2), "workspace=pick", 'join [prompt="Which is tidier?"] join -> exit'),
    );
    expect([scratch.read("f"), scratch.eventsOf("warning").length]).toEqual([kept, warnings]);
    expect(scratch.prompt(0)).toMatch(/tidier.*\+A\n.*\+B\n/s);
  });

  it("keeps none if the model names none and gives no verdict, though it is asked twice", async () => {
    const scratch = await createScratch({}, () => "Neither of them works.");
    const { reason } = await scratch.run(
      fan(scoring("A", 1), scoring("B", 2), "workspace=pick", 'join [prompt="Which is tidier?"] join -> exit'),
    );
    expect(reason).toContain("chose no branch");
    expect(scratch.client.requests).toHaveLength(2);
    expect(scratch.has("f")).toBe(false);
  });
});
