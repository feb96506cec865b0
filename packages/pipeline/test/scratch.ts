import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { scriptedClient } from "@attractor/llm/testing";
import { Store } from "@attractor/store";
import { onTestFinished, vi } from "vitest";
import { forkRun, resumeRun, startRun } from "../src/index.js";
import { graph } from "./walk.js";

export const tool = (id, command, more = "") =>
  `${id} [shape=parallelogram, tool_command=${JSON.stringify(command)}${more && `, ${more}`}]\n`;

/** A graph's body in which `list` prints the items, and the node `work` is run for each. */
export const forEach = (list, work, more = "") =>
  `${tool("find", list, "output_key=found")} each [shape=component, for_each=found, ${more}] ${work}
  join [shape=tripleoctagon] start -> find -> each -> work -> join -> exit`;

export const calls = (name, args) => ({ toolCalls: [{ name, arguments: args }] });
export const reports = (outcome, more = {}) => calls("report_outcome", { outcome, ...more });
/** A last reply with the verdict `success`. */
export const done = (text = "Done.") => ({ text, ...reports("success") });

/** All the text of a request's messages. */
export const textOf = ({ messages }) =>
  messages.flatMap(({ content }) => content.map((part) => part.text ?? part.toolResult?.content ?? "")).join("\n");

export const until = (condition) => vi.waitUntil(condition, { timeout: 20_000, interval: 10 });

/** A workspace and a store of their own, in which to run pipelines on a scripted model. Call it inside a test. */
export async function createScratch(files = {}, script = () => done()) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "run-")));
  const cwd = join(root, "work");
  const store = await Store.open(join(root, "home"));
  onTestFinished(() => store.close());
  const client = scriptedClient(script);
  const events = [];
  const services = { store, client, onEvent: (event) => events.push(event) };
  const finished = async (run) => {
    const result = await (await run).result;
    return { ...result, walked: result.path.join(" ") };
  };
  const scratch = {
    ...{ root, cwd, store, client, events },
    write(name, data) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), data);
    },
    read: (name) => readFileSync(join(cwd, name), "utf8"),
    has: (name) => existsSync(join(cwd, name)),
    git: (...args) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@localhost", ...args], {
        cwd,
        encoding: "utf8",
      }).trim(),
    commit() {
      scratch.git("init", "--quiet", "--initial-branch=main");
      scratch.git("add", "--all");
      scratch.git("commit", "--quiet", "--message=First");
    },
    prompt: (n) => textOf(client.requests.at(n)),
    eventsOf: (type) => events.filter((event) => event.type === type),
    /** Snapshots are off unless a test asks for them, as each costs a few git processes. */
    start: (body, options = {}) =>
      startRun(typeof body === "string" ? graph(body) : body, {
        ...{ ...services, cwd, model: "claude-haiku-4-5", permissions: "full", sandbox: "off", snapshots: false },
        ...options,
      }),
    run: (body, options) => finished(scratch.start(body, options)),
    resume: ({ runId }, options = {}) => finished(resumeRun(runId, { ...services, ...options })),
    fork: ({ runId }, options) => finished(forkRun(runId, { ...services, ...options })),
  };
  mkdirSync(cwd);
  for (const [name, data] of Object.entries(files)) scratch.write(name, data);
  return scratch;
}
