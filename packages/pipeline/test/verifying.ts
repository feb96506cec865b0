import { Client } from "@attractor/llm";
import { startScriptedServer } from "@attractor/llm/testing";
import { onTestFinished } from "vitest";
import { calls, createScratch, done, textOf } from "./scratch.js";

export const writes = (path, content) => calls("write_file", { file_path: path, content });
export const verdict = (word, reasons = `I say ${word}.`) => calls("report_verdict", { verdict: word, reasons });
export const isJudge = ({ tools = [] }) => tools.some(({ name }) => name === "report_verdict");

/** A scratch whose models answer over loopback. The worker and the judges each take their replies in order. */
export async function createVerifying({ files = {}, worker = [], judges = [] }) {
  const scratch = await createScratch(files);
  const heard = { worker: [], judges: [] };
  const server = await startScriptedServer(({ request }) => {
    const [replies, requests] = isJudge(request) ? [judges, heard.judges] : [worker, heard.worker];
    const reply = replies[requests.push({ ...request, text: textOf(request) }) - 1];
    return (typeof reply === "function" ? reply() : reply) ?? (isJudge(request) ? "Done." : done());
  });
  const client = Client.fromEnv(server.env);
  onTestFinished(() => Promise.all([client.close(), server.close()]));
  return {
    ...scratch,
    heard,
    server,
    run: (body, options) => scratch.run(body, { client, ...options }),
    resume: (run, options) => scratch.resume(run, { client, ...options }),
    /** Each tier's result, as `judge:fail`. */
    tiers: () =>
      scratch.eventsOf("verification_checked").map(({ tier, passed }) => `${tier}:${passed ? "pass" : "fail"}`),
    verification: () => scratch.events.findLast((event) => event.verification)?.verification,
  };
}
