import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createParser } from "eventsource-parser";
import { expect, onTestFinished } from "vitest";
import { createScratch, until } from "../../pipeline/test/scratch.js";
import { graph } from "../../pipeline/test/walk.js";
import { startServer } from "../src/http/index.js";
import { RunService } from "../src/index.js";

export { calls, tool, until } from "../../pipeline/test/scratch.js";
export { graph };

export const gate = 'g [shape=hexagon] g -> exit [label="[A] Approve"] g -> redo [label="[R] Redo"] redo -> exit';

/** Scripted replies that wait to be let go, by a word of their prompt. */
export function latches() {
  const waiting = new Map();
  return {
    waiting,
    script: ({ request, signal }) =>
      new Promise((resolve, reject) => {
        const [word] = /latch-\w+/.exec(JSON.stringify(request.messages)) ?? [];
        if (!word) return resolve("Done.\noutcome=success");
        waiting.set(word, resolve);
        signal.addEventListener("abort", () => {
          waiting.delete(word);
          reject(signal.reason);
        });
      }),
    async release(name, reply = "Done.\noutcome=success") {
      (await until(() => waiting.get(`latch-${name}`)))(reply);
      waiting.delete(`latch-${name}`);
    },
  };
}

/** A scratch workspace with a service and a server on it. `restart` replaces both. Call it inside a test. */
export async function createServed({ files, script, runOptions, server: serverOptions, ...options } = {}) {
  const scratch = await createScratch(files, script);
  const { store, client, cwd } = scratch;
  const errors = [];
  const usual = { client, model: "claude-haiku-4-5", permissions: "full", sandbox: "off", snapshots: false };
  const served = {
    ...scratch,
    async open(changes) {
      served.service = new RunService({
        ...{ store, roots: [cwd], onError: (error) => errors.push(error), ...options },
        runOptions: () => ({ ...usual, ...runOptions, ...changes }),
      });
      served.server = await startServer({ service: served.service, port: 0, ...serverOptions });
      served.service.recover();
    },
    async close() {
      await served.server.close();
      await served.service.close();
    },
    async restart(changes) {
      await served.close();
      await served.open(changes);
    },
    fetch: (path, { headers, ...init } = {}) =>
      fetch(served.server.url + path, {
        ...init,
        headers: { Authorization: `Bearer ${served.server.token}`, ...headers },
      }),
    async call(method, path, body) {
      const response = await served.fetch(path, { method, body: JSON.stringify(body) });
      const isJson = response.headers.get("Content-Type").includes("json");
      return { status: response.status, body: await (isJson ? response.json() : response.text()) };
    },
    get: async (path) => (await served.call("GET", path)).body,
    post: (path, body) => served.call("POST", path, body),
    /** Submits a graph's body, and gives the run's id. */
    async submit(body, more) {
      const response = await served.post("/pipelines", { dot: graph(body), ...more });
      expect(response).toMatchObject({ status: 201 });
      return response.body.id;
    },
    status: (id) => served.service.runs.status(id),
    reaches: (id, status) => until(() => served.status(id).then((run) => run.status === status && run)),
    asks: (id) => until(async () => (await served.status(id)).questions[0]),
    answer: (id, question, value) => served.post(`/pipelines/${id}/questions/${question.id}/answer`, { value }),
    folder: (name) => mkdirSync(join(cwd, name), { recursive: true }) && name,
    /** Follows a run. `events` grows, and `done` resolves to it when the stream ends or breaks. */
    async follow(id, { after, query = "" } = {}) {
      const headers = after === undefined ? {} : { "Last-Event-ID": `${after}` };
      const response = await served.fetch(`/pipelines/${id}/events${query}`, { headers });
      const events = [];
      const parser = createParser({
        onEvent: ({ id, data }) => events.push({ eventId: id && +id, ...JSON.parse(data) }),
      });
      const sink = new WritableStream({ write: (text) => parser.feed(text) });
      const piped = response.body.pipeThrough(new TextDecoderStream()).pipeTo(sink);
      return { events, done: Promise.allSettled([piped]).then(() => events) };
    },
  };
  await served.open();
  onTestFinished(async () => {
    await served.close();
    expect(errors).toEqual([]);
  });
  return served;
}
