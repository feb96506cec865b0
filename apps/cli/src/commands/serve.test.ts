import { expect, it, vi } from "vitest";
import { eventually } from "../../../../test/machine.js";
import { createScratch } from "../../test/scratch.js";

const until = (condition) => vi.waitUntil(condition, eventually);

const dot = `digraph {
  once [shape=parallelogram, tool_command="echo ran$ATTRACTOR_TOKEN >> log"]
  ask [shape=hexagon]
  start -> once -> ask
  ask -> exit [label="[A] Approve"]
}`;

async function serve(scratch, env) {
  const started = scratch.start(["serve", "--port", "0"], { env });
  const [, url, printed] = await until(() => /Log in at (\S+)\/\?token=(\w*).*\n/.exec(started.output.stdout));
  const headers = { Authorization: `Bearer ${printed || env.ATTRACTOR_TOKEN}` };
  const call = async (path, body) =>
    (await fetch(`${url}/pipelines${path}`, { method: body && "POST", headers, body: JSON.stringify(body) })).json();
  return { ...started, url, headers, call };
}

it("goes on with its runs after kill -9 and after SIGTERM, and their questions stay open", async () => {
  const scratch = createScratch();
  const first = await serve(scratch, { ATTRACTOR_TOKEN: "a-secret" });
  const { id } = await first.call("", { dot });
  const question = await until(async () => (await first.call(`/${id}/questions`))[0]);
  first.child.kill("SIGKILL");
  expect((await first.done).stdout).not.toContain("a-secret");

  const second = await serve(scratch);
  await until(async () => (await second.call(`/${id}`)).status === "running");
  const rival = await scratch.run("serve", "--port", new URL(second.url).port);
  expect(rival).toMatchObject({ code: 2, stderr: expect.stringMatching(/Cannot listen .* --port/) });
  second.child.kill("SIGTERM");
  expect((await second.done).code).toBe(0);

  const third = await serve(scratch);
  expect(await third.call(`/${id}/questions`)).toEqual([question]);
  await third.call(`/${id}/questions/${question.id}/answer`, { value: "A" });
  await until(async () => (await third.call(`/${id}`)).status === "success");
  expect(scratch.read("log")).toBe("ran\n");
});

it("reads a pipeline on another thread, so one that exhausts that thread's memory leaves it serving", async () => {
  const { url, headers, call } = await serve(createScratch(), { NODE_OPTIONS: "--max-old-space-size=80" });
  const side = (letter) => Array.from({ length: 700 }, (_, n) => letter + n).join(" ");
  const mesh = `digraph { start -> {${side("a")}} -> {${side("b")}} -> exit }`;
  const validate = async (dot) =>
    (await fetch(`${url}/validate`, { method: "POST", headers, body: JSON.stringify({ dot }) })).json();

  expect(await call("", { dot: mesh })).toMatchObject({
    code: "too_large",
    error: expect.stringContaining("5,000 edges"),
  });
  expect(await validate(mesh)).toMatchObject({ code: "too_large", error: expect.stringContaining("memory") });
  expect(await validate(dot)).toMatchObject({ ok: true, svg: expect.stringContaining("<svg") });
});
