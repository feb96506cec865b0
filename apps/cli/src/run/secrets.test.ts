import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startScriptedServer } from "@attractor/llm/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { createScratch } from "../../test/scratch.js";

const HAIKU = ["--model", "claude-haiku-4-5"];
const TOKEN = "CANARY-token-0123456789";
const DOTENV =
  "PORT=3000\nSTRIPE_SECRET=CANARY-stripe-0123\nDB=postgres://app:CANARY-db-0123@db/app\nDB_PASSWORD=test\n";
const STRIPE = "[secret:.env:STRIPE_SECRET]";
const call = (name, args) => ({ toolCalls: [{ name, arguments: args }] });
const tool = (id, command, more = "") => `${id} [shape=parallelogram, tool_command=${JSON.stringify(command)} ${more}]`;
const GATE = 'gate [shape=hexagon, label="Go on?"]';

/** A scratch whose model gives these replies, and then says that it is done. */
async function withModel(files, ...replies) {
  const server = await startScriptedServer(() => replies.shift() ?? { text: "Done." });
  onTestFinished(() => server.close());
  const scratch = createScratch(files);
  Object.assign(scratch.env, server.env, { DEPLOY_TOKEN: TOKEN });
  return {
    ...scratch,
    sent: () => JSON.stringify(server.requests),
    agent: (...flags) => scratch.run("agent", "-p", "Go", "--permissions", "auto", ...HAIKU, ...flags),
    /** The files in Attractor's home that have a text. */
    holders: (text) =>
      readdirSync(scratch.home, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
        .map(({ name }) => name),
  };
}

describe("a model", () => {
  it("sees the names and harmless values of .env, which its commands can still use", async () => {
    const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    const scratch = await withModel(
      { ".env": DOTENV, "notes.txt": key, "min.js": `${"x".repeat(490)}CANARY-stripe-0123` },
      call("read_file", { file_path: ".env" }),
      call("read_file", { file_path: "notes.txt" }),
      call("grep", { pattern: "stripe" }),
      call("shell", {
        command: ". ./.env; echo npm test $STRIPE_SECRET > seen; printf CANARY-str; sleep .1; echo ipe-0123",
      }),
    );
    const { code, stdout } = await scratch.agent("--json");
    expect(code).toBe(0);
    expect(scratch.read("seen")).toBe("npm test CANARY-stripe-0123\n");
    for (const seen of ["PORT=3000", `STRIPE_SECRET=${STRIPE}`, "DB_PASSWORD=[secret:.env:DB_PASSWORD]", "@db/app"])
      expect(scratch.sent()).toContain(seen);
    for (const secret of ["CANARY-stripe", "xCANARY", "CANARY-db", key.split("\n")[1]]) {
      expect(scratch.sent() + stdout).not.toContain(secret);
      expect(scratch.holders(secret)).toEqual([]);
    }
  });

  const masked = `PORT=4000\nSTRIPE_SECRET=${STRIPE}\nDB=postgres://app:[secret:.env:DB]@db/app\nDB_PASSWORD=[secret:.env:DB_PASSWORD]\n`;
  const lines = (port) => `PORT=${port}\nSTRIPE_SECRET=${STRIPE}`;
  const patch = `*** Begin Patch\n*** Update File: .env\n@@\n-PORT=3000\n+PORT=4000\n STRIPE_SECRET=${STRIPE}\n*** End Patch`;
  it.each([
    ["write_file", { file_path: ".env", content: masked }, []],
    ["edit_file", { file_path: ".env", old_string: lines(3000), new_string: lines(4000) }, []],
    ["apply_patch", { patch }, ["--profile", "openai"]],
  ])("keeps the real values when it changes .env with %s", async (name, args, flags) => {
    const scratch = await withModel({ ".env": DOTENV }, call(name, args));
    const { stdout } = await scratch.agent("--json", ...flags);
    expect(scratch.read(".env")).toBe(DOTENV.replace("3000", "4000"));
    expect(scratch.sent() + stdout).not.toContain("CANARY");
  });

  it("gets no secret by writing its mask, and leaves no mask in a secret's place", async () => {
    const scratch = await withModel(
      { ".env": DOTENV },
      call("write_file", { file_path: "copy", content: STRIPE }),
      call("write_file", { file_path: ".env", content: "A=[secret:DEPLOY_TOKEN]" }),
      call("shell", { command: `echo 'STRIPE_SECRET=${STRIPE}' > .env` }),
    );
    await scratch.agent();
    expect(scratch.has("copy")).toBe(false);
    expect(scratch.read(".env")).toBe(DOTENV);
    expect(scratch.sent()).toContain("so this call did not run");
  });
});

describe("a run", () => {
  it("keeps what a command prints out of the next prompt, its output and its files", async () => {
    const failing = tool("a", 'set -x; test "$DEPLOY_TOKEN" = other');
    const dot = `digraph { ${failing} fix [shape=tab, prompt="Mend it"] start -> a a -> fix [condition="outcome=fail"] a -> exit fix -> exit }`;
    const scratch = await withModel({ "p.dot": dot });
    const { stdout } = await scratch.run("run", "p.dot", "--json", ...HAIKU);
    expect(scratch.sent()).toContain("test [secret:DEPLOY_TOKEN] = other");
    expect(scratch.sent() + stdout).not.toContain("CANARY");
    expect(scratch.holders("CANARY")).toEqual([]);
  });

  it("gives a command the real value of an output and of a variable, also after a resume", async () => {
    const get = tool("get", 'echo "Bearer $DEPLOY_TOKEN"', "output_key=token");
    const use = (id) => tool(id, `echo "$token $given" > ${id}`);
    const dot = `digraph { vars=given ${get} ${use("early")} ${GATE} ${use("late")} start -> get -> early -> gate gate -> late [label=Yes] late -> exit }`;
    const scratch = await withModel({ "p.dot": dot });
    expect((await scratch.run("run", "p.dot", "--var", `given=${TOKEN}`)).code).toBe(3);
    expect(scratch.read("early")).toBe(`Bearer ${TOKEN} ${TOKEN}\n`);

    const without = await scratch.start(["resume", "last", "--answer", "gate=Yes"], { env: { DEPLOY_TOKEN: "" } }).done;
    expect(without.code).toBe(3);
    expect(without.stdout + without.stderr).toContain("[secret:DEPLOY_TOKEN]");
    expect(scratch.has("late")).toBe(false);

    expect((await scratch.run("resume", "last")).code).toBe(0);
    expect(scratch.read("late")).toBe(scratch.read("early"));
    expect(scratch.holders("CANARY")).toEqual([]);
  });

  it.each([
    ["[secret:DEPLOY_TOKEN]", undefined],
    ["I saw [secret:DEPLOY_TOKEN] there", "I saw [secret:DEPLOY_TOKEN] there\n"],
    [STRIPE, "CANARY-stripe-0123\n"],
  ])("gives a command no secret for a model's %j that it could not read itself", async (text, expected) => {
    const dot = `digraph { say [shape=tab, prompt="Say", output_key=said] ${tool("use", 'echo "$said" > out')} start -> say -> use -> exit }`;
    const scratch = await withModel({ "p.dot": dot, ".env": DOTENV }, { text });
    await scratch.run("run", "p.dot", ...HAIKU);
    expect(scratch.has("out") ? scratch.read("out") : undefined).toBe(expected);
  });

  it("masks a secret that a command has only just written to .env, or puts in its report", async () => {
    const report = `printf '{"outcome":"success","notes":"%s"}' "$DEPLOY_TOKEN" > "$ATTRACTOR_STATUS_FILE"`;
    const dot = `digraph { ${tool("a", `echo A_TOKEN=CANARY-$((1+1))-0123 > .env; cat .env; ${report}`)} start -> a -> exit }`;
    const scratch = await withModel({ "p.dot": dot });
    expect((await scratch.run("run", "p.dot", "--no-snapshots")).code).toBe(0);
    expect(scratch.holders("A_TOKEN=[secret:.env:A_TOKEN]")).toContain("stdout.log");
    expect([...scratch.holders("CANARY-2"), ...scratch.holders(TOKEN)]).toEqual([]);
  });
});

it("leaves nothing of a run or a session that is deleted", async () => {
  const dot = `digraph { ${tool("a", "echo private-$((1+1))")} start -> a -> exit }`;
  const scratch = await withModel({ "p.dot": dot }, { text: "private-2" });
  await scratch.run("run", "p.dot");
  await scratch.agent();
  expect(scratch.holders("private-2")).not.toEqual([]);
  await scratch.run("rm", "last");
  await scratch.run("sessions", "delete", "last");
  expect(scratch.holders("private-2")).toEqual([]);
});

describe("a token that is known only by its prefix", () => {
  const [FIXTURE, FETCHED] = ["ghp_Fixture0123456789abcdefghij", "ghp_Fetched0123456789abcdefghij"];
  const COMMIT = "git add . && git -c user.name=a -c user.email=a@b commit -qm work";
  const sh = ({ cwd, env }, script) => execFileSync("sh", ["-c", script], { cwd, env });
  const files = { fixture: `${FIXTURE}\n`, "../fetched": `${FETCHED}\n` };

  it("is shown in a run's diff if the project had committed it, but not if the run has", async () => {
    const stage = tool("a", `cp fixture copy; cp ../fetched .; ${COMMIT}`);
    const scratch = await withModel({ ...files, "../p.dot": `digraph { ${stage} start -> a -> exit }` });
    sh(scratch, `git init -q; ${COMMIT}`);
    await scratch.run("run", "../p.dot");
    const { stdout } = await scratch.run("diff", "last");
    expect(stdout).toContain(`+${FIXTURE}\n`);
    expect(stdout).toMatch(/\+\[secret:token:\w+\]\n/);
  });

  it("can be copied by a model, and stays masked after a resume if it was committed since the session began", async () => {
    const copy = call("write_file", { file_path: "copy", content: `${FIXTURE}\n` });
    const scratch = await withModel(files, copy, { text: "Copied." }, call("shell", { command: "cat copy fetched" }));
    sh(scratch, `git init -q; ${COMMIT}`);
    await scratch.agent();
    sh(scratch, `cp ../fetched .; ${COMMIT}`);
    await scratch.agent("--continue");
    expect(scratch.sent()).toContain(`${FIXTURE}\\n[secret:token:`);
    expect(scratch.sent()).not.toContain(FETCHED);
    expect((await scratch.run("diff", "last")).stdout).toContain(`+${FIXTURE}\n`);
  });
});
