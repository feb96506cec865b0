import { readyMadePipelines } from "@attractor/pipeline";
import { calls, createScratch, done, reports, textOf } from "../../packages/pipeline/test/scratch.js";

const asText = (content) => (typeof content === "string" ? content : JSON.stringify(content));

/**
 * Runs a ready-made pipeline with its real commands. `work` gives the tries of each stage, or `STAGE ITEM`, in order, the last repeating: the
 * files to write, the `reply` and its `report`, or a shell command. By default a try claims success, and every judge agrees,
 * so only the commands can object. `protect` and judges cost many git processes a stage, so they are off unless it is `guarded`.
 */
export async function runReadyMade(
  name,
  {
    files,
    work,
    guarded = false,
    verdict = { verdict: "pass", reasons: "Met." },
    before = () => undefined,
    ...options
  },
) {
  const tries = new Map();
  const scratch = await createScratch({}, ({ request }) => {
    const text = textOf(request);
    if (text.includes("You are the verifier")) return calls("report_verdict", verdict);
    if (request.messages.at(-1).content.some(({ toolResult }) => toolResult?.content.includes("Exit code")))
      return done();
    const [, stage] = /the stage "(\w+)"/.exec(text);
    const [, item] = /(?:Your item:|The document is) (\S*\w)/.exec(text) ?? [];
    const node = item ? `${stage} ${item}` : stage;
    const all = [work[node] ?? {}].flat();
    const step = all[Math.min(tries.get(node) ?? 0, all.length - 1)];
    tries.set(node, (tries.get(node) ?? 0) + 1);
    if (typeof step === "string") return calls("shell", { command: step });
    const { reply = "", report = ["success"], ...written } = step;
    for (const [path, content] of Object.entries(written)) scratch.write(path, asText(content));
    return { text: asText(reply), ...reports(...report) };
  });
  for (const [path, content] of Object.entries(files)) scratch.write(path, content);
  before(scratch);
  const { source } = (await readyMadePipelines()).find((pipeline) => pipeline.name === name);
  const text = guarded ? source.text : source.text.replace(/^ *protect ?=.*\n/gm, "");
  const verification = { retries: 1, ...(!guarded && { tiers: ["deterministic"] }), ...options.verification };
  const env = { PATH: process.env.PATH, HOME: scratch.root };
  const result = await scratch.run({ ...source, text }, { env, ...options, verification });
  const objections = scratch.eventsOf("verification_checked").filter(({ passed }) => !passed);
  return { ...scratch, ...result, objections: objections.map(({ node, evidence }) => `${node}: ${evidence}`) };
}
