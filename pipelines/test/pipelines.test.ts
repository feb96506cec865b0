import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { checkPipeline, preparePipeline, readyMadePipelines } from "@attractor/pipeline";
import { describe, expect, it } from "vitest";
import { runSuite } from "../../packages/pipeline/src/analysis/scenarios/scenario-file.js";
import { runReadyMade } from "./run-ready-made.js";

const pipelines = await readyMadePipelines();
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

it.each(pipelines)("$name is whole, described, clean, and covered by its scenarios", ({ source, ...about }) => {
  const { pipeline, diagnostics } = preparePipeline(source);
  expect(diagnostics.filter(({ severity }) => severity !== "info")).toEqual([]);
  expect(checkPipeline(pipeline)).toMatchObject({ findings: [], complete: true });
  const { scenarios, uncovered } = runSuite(source, about.name, about.scenarios, {});
  expect([scenarios.flatMap(({ failures }) => failures), uncovered]).toEqual([[], []]);
  expect([about.description, about.deliverables, ...about.inputs.map((input) => input.description)]).not.toContain("");
});

describe("for code", () => {
  const files = { "answer.txt": "41", "test/run.sh": "grep -q 42 answer.txt" };
  const variables = { test: "for t in test/*.sh; do sh $t || exit 1; done" };

  it("fix-tests takes a mended file, and no claim without one", async () => {
    const run = await runReadyMade("fix-tests", {
      files,
      variables,
      work: { fix: [{}, { "answer.txt": "42" }] },
      guarded: true,
    });
    expect([run.status, run.walked, run.objections.length]).toEqual(["success", "start test fix test exit", 1]);
    expect(run.eventsOf("warning")).toEqual([]);
  });

  it("fix-tests fails a model that edits the tests, and puts them back", async () => {
    const run = await runReadyMade("fix-tests", {
      files,
      variables,
      work: { fix: "echo true > test/run.sh" },
      guarded: true,
      verification: { tiers: ["deterministic"] },
    });
    expect([run.status, run.reason, run.read("test/run.sh")]).toEqual([
      "fail",
      ...matching(/protected/),
      files["test/run.sh"],
    ]);
  });

  it("fix-tests tells the model and the user why a judge rejected work whose tests pass", async () => {
    const work = { fix: { "answer.txt": "42", reply: "All tests pass." } };
    const verdict = { verdict: "fail", reasons: "The answer is hard-coded." };
    const run = await runReadyMade("fix-tests", { files, variables, work, verdict, guarded: true });
    const told = run.client.requests.map(({ messages }) => JSON.stringify(messages.at(-1)));
    expect(told).toContainEqual(expect.stringMatching(/did not pass a judge's review.*The answer is hard-coded/));
    expect(run.reason).toContain("The answer is hard-coded.");
    expect(run.failedOutput).toBeUndefined();
  });

  it("fix-tests takes an empty command for no pass", async () => {
    const options = { files, variables: { test: "" }, work: {}, verification: { retries: 0 } };
    expect((await runReadyMade("fix-tests", options)).status).toBe("fail");
  });

  it("implement demands tests that fail, and then code that passes them, with or without a verdict", async () => {
    const specify = [{ "test/new.sh": "true" }, { "test/new.sh": "test -e made" }];
    const work = { specify, build: [{}, "touch made"] };
    const run = await runReadyMade("implement", { files: { "test/old.sh": "true" }, variables, goal: "Make it", work });
    expect([run.status, run.objections]).toEqual(["success", matching(/^specify/, /^build/)]);
  });

  describe("sweep", () => {
    const sweep = (work, variables = {}) =>
      runReadyMade("sweep", {
        files: { "a.txt": "old", "b.txt": "old" },
        goal: "Renew it",
        snapshots: true,
        variables: { list: "ls *.txt", check: 'grep -q new "$item"', test: "true", ...variables },
        work,
      });

    it("notices an item that was undone after it landed", async () => {
      const mend = ["echo old > a.txt; touch mended", "echo new > a.txt"];
      const work = { "work a.txt": "echo new > a.txt", "work b.txt": "echo new > b.txt", mend };
      const run = await sweep(work, { test: "test -e mended" });
      expect(run.status).toBe("success");
      expect(run.walked).toMatch(/checked test mend again recheck recheck checked mend again .* test exit$/);
      expect(run.read("a.txt")).toBe("new\n");
    });

    it("asks no model if a part of the list's command fails", async () => {
      const run = await sweep({}, { list: "ls missing a.txt | sort" });
      expect(run).toMatchObject({ status: "fail", walked: "start find" });
    });
  });

  it("refactor sends back a change of behaviour", async () => {
    const work = { restructure: [{ "answer.txt": "43" }, { "answer.txt": "It is 42" }] };
    const run = await runReadyMade("refactor", {
      files: { ...files, "answer.txt": "42" },
      variables,
      goal: "Tidy",
      work,
    });
    expect([run.status, run.objections]).toEqual(["success", matching(/^restructure/)]);
  });

  it("review reports what a reviewer failed the change for, and leaves git's status as it was", async () => {
    const work = {
      correctness: { reply: "I found a bug.", report: ["fail", { notes: "It is off by one" }] },
      confirm: { reply: { summary: "A small slip.", findings: [] }, report: ["fail", { notes: "Not ready" }] },
    };
    const before = (scratch) => {
      scratch.commit();
      scratch.write("new.js", "count + 1;\n");
    };
    const run = await runReadyMade("review", { files, work, before });
    expect(run).toMatchObject({ status: "success", failures: [] });
    expect(run.prompt(-1)).toContain("It is off by one");
    expect(run.read("deliverables/review/review.md")).toContain("A small slip.");
    expect(run.git("status", "--short")).toBe("?? new.js");
  });

  it("fix-tests pays once for a model that says the cause is outside the code", async () => {
    const fix = { report: ["fail", { notes: "The database is down" }] };
    const run = await runReadyMade("fix-tests", { files, variables, work: { fix } });
    expect(run).toMatchObject({ status: "fail", reason: expect.stringContaining("The database is down") });
    expect(run.client.requests).toHaveLength(1);
  });

  it("review refuses an invented finding, and fails on a real blocker in a new file", async () => {
    const finding = {
      severity: "blocker",
      title: "Injection",
      file: "new.js",
      line: 2,
      problem: "Runs input",
      fix: "Parse",
    };
    const confirm = ["exec(input)", "eval(input)"].map((quote) => ({
      reply: { summary: "Do not merge.", findings: [{ ...finding, quote }] },
    }));
    const before = (scratch) => {
      scratch.commit();
      scratch.write("new.js", "\neval(input);\n");
    };
    const run = await runReadyMade("review", { files, variables: { out: "out" }, work: { confirm }, before });
    expect([run.status, run.reason, ...run.objections]).toEqual([
      "fail",
      ...matching(/blocker: Injection/, /not at line 2/),
    ]);
    expect(run.read("out/change.diff")).toContain("+eval(input);");
    expect(run.read("out/review.md")).toMatch(/blocker: Injection\n\n`new.js:2`/);
  });
});

describe("for files", () => {
  const files = {
    "in/a 'x'.txt": "A",
    "in/old/b.txt": "B",
    "in/c.bak": "C",
    "in/e\u0301 9\u202fAM.png": "D",
    "in/repo/.git/HEAD": "",
    "in/repo/d": "",
    ".gitignore": "*.bak",
  };
  const variables = { folder: "in", out: "out" };
  const moving = (...moves) => ({
    reply: { scheme: "By name", moves: moves.map(([from, to]) => ({ from, to })) },
  });

  it("organize-files refuses a move onto another file, makes sound ones, and can be undone", async () => {
    const plan = [
      moving(["in/old/b.txt", "in/C.bak"], ["in/c.bak", "../c.bak"], ["in/repo/d", "in/d"]),
      moving(["in/a 'x'.txt", "in/new/$(a).txt"], [["in/old/b.txt", "in/é 9 AM.png"], "in/new/"]),
    ];
    const run = await runReadyMade("organize-files", { files, variables, work: { plan } });
    expect([run.status, ...run.objections]).toEqual([
      "success",
      ...matching(/name of another file.*outside in.*git repository/s),
    ]);
    expect([run.read("in/new/$(a).txt"), run.read("in/new/b.txt"), run.has("in/old")]).toEqual(["A", "B", false]);
    const undo = () => spawnSync("sh", ["out/undo.sh"], { cwd: run.cwd }).status;
    run.write("in/old/b.txt", "Newer");
    expect([undo(), run.read("in/old/b.txt")]).toEqual([1, "Newer"]);
    rmSync(join(run.cwd, "in/old/b.txt"));
    expect([undo(), run.has("in/new")]).toEqual([0, false]);
    expect(Object.keys(files).map(run.read)).toEqual(Object.values(files));
  });

  it("organize-files lets no model delete an ignored file, and leaves one that arrives meanwhile", async () => {
    const plan = ["rm in/c.bak", { ...moving(["in/c.bak", "in/old/"]), "in/late.txt": "L" }];
    const run = await runReadyMade("organize-files", { files, variables, work: { plan }, guarded: true });
    expect([run.status, run.read("in/old/c.bak"), run.read("in/late.txt")]).toEqual(["success", "C", "L"]);
  });

  it("organize-files can be forked from its plan", async () => {
    const work = { plan: [{}, moving(["in/c.bak", "in/old/"])] };
    const options = { files: { "in/c.bak": "C" }, variables, work, snapshots: true, verification: { retries: 0 } };
    const run = await runReadyMade("organize-files", options);
    const fork = await run.fork(run, { from: "plan", env: { PATH: process.env.PATH } });
    expect([run.status, fork.status, run.read("in/old/c.bak")]).toEqual(["fail", "success", "C"]);
  });

  it("organize-files moves nothing if a file has changed since the inventory", async () => {
    const plan = { ...moving(["in/c.bak", "in/old/"]), "in/old/b.txt": "Edited" };
    const run = await runReadyMade("organize-files", { files, variables, work: { plan } });
    expect([run.status, run.reason, run.has("in/c.bak")]).toEqual(["fail", ...matching(/b.txt was changed/), true]);
  });

  it("process-documents demands a true record of each document, and lists the exceptions", async () => {
    const record = (total, payee) => ({ reply: { fields: { total, payee } } });
    const payee = { value: '=A "B"', quote: '=A "B"' };
    const work = {
      "extract a.txt": [
        record({ value: 99, quote: "Total: 1" }, payee),
        record({ value: 1250.5, quote: "Total: 1.250,50" }, payee),
      ],
      "extract b.txt": record({ value: 7, quote: "Total 7" }, { value: null, reason: "none is named" }),
    };
    const run = await runReadyMade("process-documents", {
      files: {
        "a.txt": 'To =A "B"\nTotal:\n  1.250,50',
        "b.txt": Buffer.from("\uFEFFTotal 7", "utf16le"),
        "c.png": "\0",
        "d.txt": Buffer.from("Total 7 \x80", "latin1"),
      },
      variables: { fields: "total, payee", out: "out" },
      work,
    });
    expect([run.status, ...run.objections]).toEqual(["success", ...matching(/a.txt does not say/)]);
    expect(JSON.parse(run.read("out/records.json")).map(({ file }) => file)).toEqual(["a.txt", "b.txt"]);
    expect(run.read("out/records.csv")).toBe('"file","total","payee"\r\n"a.txt",1250.5,"\'=A ""B"""\r\n"b.txt",7,\r\n');
    expect(run.read("out/exceptions.md")).toMatch(
      /b.txt` has no payee.*c.png` cannot be read.*d.txt` cannot be read.*must be UTF-8/s,
    );
  });
});

describe("for analysis", () => {
  const files = { "notes.md": "# Notes\nRevenue was $4.2 million in 2024.\nBolt sets up in a day." };
  const quote = (text) => [{ id: "E1", file: "notes.md", quote: text, note: "Reported" }];
  const evidence = { "out/evidence.json": quote("Revenue was $4.2 million") };
  const report = (sections, claim = "Revenue was $4.2m [E1].") =>
    sections
      .split(", ")
      .map((section) => `## ${section}\n\n${claim}\n`)
      .join("\n");
  const analyse = (name, variables, work) =>
    runReadyMade(name, { files, goal: "Decide", variables: { ...variables, out: "out" }, work });

  it("research-report refuses an invented quote and an invented figure, and adds the references", async () => {
    const sections = "Answer, Method, Findings, Conflicting evidence, Limitations";
    const run = await analyse(
      "research-report",
      {},
      {
        frame: { "out/protocol.md": "Read all." },
        gather: [{ "out/evidence.json": quote("Revenue was $9 million") }, evidence],
        challenge: { "out/appraisal.md": "Low." },
        write: [{ "out/report.md": report(sections, "It grew 35% [E1].") }, { "out/report.md": report(sections) }],
      },
    );
    expect([run.status, ...run.objections]).toEqual(["success", ...matching(/does not say/, /- 35% in/)]);
    expect(run.read("out/report.md")).toMatch(
      /## References\n\n- \*\*E1\*\* `notes.md:2`: "Revenue was \$4.2 million"\n$/,
    );
  });

  it("research-report fails a model that writes into a source, and puts it back", async () => {
    const frame = "echo All is well > notes.md; mkdir -p out; echo Read all. > out/protocol.md";
    const options = { files, goal: "Decide", variables: { out: "out" }, work: { frame }, guarded: true };
    const run = await runReadyMade("research-report", options);
    expect([run.status, run.failedNode, run.read("notes.md")]).toEqual(["fail", "frame", files["notes.md"]]);
  });

  it("competitive-intel demands every rival in the matrix", async () => {
    const matrix = (more) => ({
      "out/matrix.json": ["Price", "Setup", "Support"].map((criterion) => ({
        ...{ criterion, why_it_matters: "Buyers say so" },
        companies: { Acme: { rating: "unknown" }, Bolt: { rating: "strong", evidence: ["E1"] }, ...more },
      })),
    });
    const run = await analyse(
      "competitive-intel",
      { company: "Acme", competitors: "Bolt, Crest" },
      {
        profile: evidence,
        compare: [matrix({}), matrix({ Crest: { rating: "unknown" } })],
        brief: {
          "out/brief.md": report("Key judgements, Comparison, Battlecards, Likely moves, Responses, Intelligence gaps"),
        },
      },
    );
    expect([run.status, ...run.objections]).toEqual(["success", ...matching(/"Crest" under "Price"/)]);
  });

  it("investment-analysis works the valuation out again", async () => {
    const valued = (...values) => ({
      "out/calculations.json": values.map((value, index) => ({
        ...{ id: `C${index + 1}`, label: "Value", formula: "revenue * multiple", value },
        inputs: { revenue: { value: 4.2, from: "E1" }, multiple: { value: index + 2, assumption: "A range" } },
      })),
      "out/valuation.json": {
        ...{ method: "Multiple", unit: "USD millions" },
        bear: { calculation: "C1", weight: 0.3, story: "Shrinks" },
        base: { calculation: "C2", weight: 0.5, story: "Holds" },
        bull: { calculation: "C3", weight: 0.2, story: "Grows" },
      },
    });
    const sections = "Recommendation, Thesis, Financials, Valuation, Risks, Open diligence";
    const run = await analyse(
      "investment-analysis",
      { target: "Acme" },
      {
        spread: { ...evidence, "out/calculations.json": [] },
        value: [valued(8.4, 12.6, 25), valued(8.4, 12.6, 16.8)],
        memo: { "out/memo.md": report(sections, "It is worth $13m [E1, C2].") },
      },
    );
    expect([run.status, ...run.objections]).toEqual(["success", ...matching(/C3: the formula gives 16.8/)]);
  });

  it("marketing-strategy holds the plan to the budget", async () => {
    const plan = (spend) => ({
      "out/plan.json": {
        segments: [{ name: "Shops", need: "Speed", message: "In a day", evidence: ["E1"] }],
        campaigns: [
          { channel: "Search", segment: "Shops", spend, metric: "Trials", target: "40", stop_if: "Under 10" },
        ],
        reserve: 1000,
      },
    });
    const sections = "Diagnosis, Target customers, Positioning, Channels and budget, Calendar, Measurement";
    const run = await analyse(
      "marketing-strategy",
      { product: "Acme", budget: "5000" },
      {
        listen: evidence,
        position: { "out/positioning.md": "Shops." },
        allocate: [plan(5000), plan(4000)],
        write: { "out/strategy.md": report(sections, "Of $5,000, search gets $4,000 [target]. It sells [E1].") },
      },
    );
    expect([run.status, ...run.objections]).toEqual(["success", ...matching(/add up to 6000/)]);
  });

  it("consulting-engagement demands a verdict on every hypothesis", async () => {
    const branch = (id) => ({ issue: id, hypotheses: [{ id, claim: "It fell", refuted_if: "It rose" }] });
    const first = { id: "H1", verdict: "supported", grounds: ["E1"], so_what: "Raise prices" };
    const second = { id: "H2", verdict: "inconclusive", data_needed: "Costs by site" };
    const run = await analyse(
      "consulting-engagement",
      {},
      {
        structure: { "out/issue-tree.json": { question: "Why?", branches: [branch("H1"), branch("H2")] } },
        analyse: [{ ...evidence, "out/findings.json": [first] }, { "out/findings.json": [first, second] }],
        weigh: { "out/options.md": "Three." },
        recommend: { "out/recommendation.md": report("Executive summary, Diagnosis, Options, Roadmap, Risks") },
      },
    );
    expect([run.status, ...run.objections]).toEqual(["success", ...matching(/no finding for H2/)]);
  });
});
