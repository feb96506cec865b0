// What a release stored goes on in every later one. Neither these tests nor the stored runs may be weakened.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startScriptedServer } from "@attractor/llm/testing";
import { defaultPayloadConverter } from "@temporalio/common";
import { historyFromJSON } from "@temporalio/common/lib/proto-utils";
import { DefaultLogger, Runtime, Worker } from "@temporalio/worker";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { fileOf, model, textOf } from "../../../apps/cli/test/releases/model.mjs";
import { payloadCodec } from "../src/git/payload-codec.js";
import { Remotes } from "../src/git/remote.js";
import { redirectTo } from "./releases/stored-remote.mjs";
import { createTeam, git, withRawClient } from "./team.js";

const RELEASES = join(import.meta.dirname, "releases");
const workflowBundle = { codePath: join(import.meta.dirname, "../dist/workflow-bundle.cjs") };
const contentOf = (payload) => defaultPayloadConverter.fromPayload(payload);

Runtime.install({ logger: new DefaultLogger("ERROR") });

describe.each(readdirSync(RELEASES).filter((name) => /^\d+\.\d+\.\d+$/.test(name)))("the runs of %s", (release) => {
  const read = (name) => readFileSync(join(RELEASES, release, name), "utf8");
  const notices = JSON.parse(read("notices.json"));
  const historiesOf = (name) =>
    read(`${name}.jsonl`)
      .trimEnd()
      .split("\n")
      .map((line) => historyFromJSON(JSON.parse(line)));
  const variables = {};
  const team = createTeam(variables);
  const remote = join(team.root, "remote.git");
  const env = { PATH: process.env.PATH, HOME: team.root, ...redirectTo(remote) };
  const { decode } = payloadCodec(new Remotes(team.root, env));
  const show = (name, file) => git(remote, "show", `attractor/${notices[name].run.id}:${file}`);
  let provider: Awaited<ReturnType<typeof startScriptedServer>>;

  beforeAll(async () => {
    git(team.root, "clone", "--quiet", "--mirror", join(RELEASES, release, "remote.bundle"), remote);
    provider = await startScriptedServer(model);
    Object.assign(variables, provider.env, redirectTo(remote));
    await team.startWorker("today");
  });
  afterAll(() => Promise.all([team.close(), provider.close()]));

  /** A server takes in no history. But all that a stopped run has there is its last execution's input, and its memo. */
  async function restore(name, taskQueue = team.queue) {
    const notice = notices[name];
    const { workflowType, input } = historiesOf(name).at(-1).events[0].workflowExecutionStartedEventAttributes;
    const args = (await decode(input.payloads)).map(contentOf);
    const options = { workflowId: `attractor-${notice.run.id}`, taskQueue, args, memo: { notice } };
    await withRawClient((client) => client.workflow.start(workflowType.name, options));
    return { id: notice.run.id, runs: await team.connect({ env }) };
  }

  it.each(Object.keys(notices))("replays the %s one, and orders the same stages for the same reasons", async (name) => {
    const histories = historiesOf(name);
    // Temporal compares only the kinds of the commands, and to it one stage is like another.
    const sent = [];
    const encode = async (payloads) => {
      sent.push(...payloads.map(contentOf));
      return payloads;
    };
    const options = { workflowBundle, dataConverter: { payloadCodecs: [{ encode, decode }] } };
    for (const history of histories) {
      await Worker.runReplayHistory(options, history, `attractor-${notices[name].run.id}`);
    }
    const inputs = histories
      .flatMap(({ events }) => events)
      .flatMap((event) => event.activityTaskScheduledEventAttributes?.input.payloads ?? []);
    expect(inputs).not.toEqual([]);
    expect(sent.filter((value) => value?.serial !== undefined)).toMatchObject((await decode(inputs)).map(contentOf));
  });

  it("shows the finished one, with its stages, cost, transcript and run folder", async () => {
    const { id, runs } = await restore("finished", "no-worker");
    await withRawClient((client) => client.workflow.getHandle(`attractor-${id}`).terminate());
    const { status, path, costUsd, runDir } = await runs.read(id);
    expect([status, costUsd]).toEqual(["success", expect.closeTo(0.0003, 6)]);
    expect(path).toEqual(["start", "flaky", "fan", "left", "right", "join", "ask", "exit"]);
    expect(readFileSync(join(runDir, "left/response.md"), "utf8")).toContain("It is added.");
    const events = [];
    for await (const event of runs.events(id)) events.push(event);
    expect(events.filter(({ type }) => type === "stage_retrying")).toMatchObject([{ node: "flaky" }]);
    expect(
      events.filter(({ event }) => event?.type === "tool_call_end" && event.name !== "report_outcome"),
    ).toMatchObject([{ node: "left" }]);
  });

  it("finishes the paused one, with its conversation and its ignored files", async () => {
    const { id, runs } = await restore("paused");
    expect(await runs.read(id)).toMatchObject({ status: "paused", questions: [{ stage: "ask" }] });
    await runs.answer(id, { value: "Y" });
    const { status, path } = await (await runs.resume(id)).follow();
    expect([status, path]).toEqual(["success", ["start", "note", "first", "ask", "second", "check", "exit"]]);
    const asked = provider.requests.filter((request) => fileOf(request) !== "cancelled.txt");
    expect(asked.map(fileOf)).toEqual(["second.txt", "second.txt"]);
    expect(asked[0].messages.map(({ role }) => role)).toContain("tool");
    expect(textOf(asked[0])).toMatch(/first\.txt.*It is added\..*second\.txt/s);
    const files = ["first.txt", "second.txt", "seen.txt"].map((file) => show("paused", file));
    expect(files).toEqual(["line", "line", "kept"]);
  });

  it("finishes the cancelled one from inside its stage, and repeats nothing", async () => {
    const { id, runs } = await restore("cancelled");
    expect((await (await runs.resume(id)).follow()).status).toBe("success");
    expect(provider.requests.filter((request) => fileOf(request) === "cancelled.txt")).toHaveLength(1);
    expect(show("cancelled", "cancelled.txt")).toBe("line");
  });
});
