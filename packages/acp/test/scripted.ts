import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@attractor/llm";
import { createScratch } from "../../pipeline/test/scratch.js";
import { outsideAgents } from "../src/index.js";

export const SCRIPTED_AGENT = fileURLToPath(new URL("scripted-agent.mjs", import.meta.url));

export const DONE = { say: "Done.\noutcome=success" };
export const oneStage = (more = "") => `work [prompt="Do it"${more && `, ${more}`}]\n start -> work -> exit`;

/** A workspace whose runs have no provider, and the agent `scripted`, or one for each entry of `scripts`. */
export async function withAgents(scripts, files = {}) {
  const scratch = await createScratch(files);
  const logOf = (name) => join(scratch.root, `${name}.jsonl`);
  const definitions = Object.entries(scripts).map(([name, { definition, ...script }]) => [
    name,
    {
      command: process.execPath,
      args: [SCRIPTED_AGENT, JSON.stringify(script), logOf(name)],
      asksPermission: true,
      ...definition,
    },
  ]);
  const services = { agents: outsideAgents(Object.fromEntries(definitions)), client: Client.fromEnv({}) };
  const defaults = { ...services, agent: "scripted", model: undefined };
  const sent = (method, name = "scripted") =>
    (existsSync(logOf(name)) ? readFileSync(logOf(name), "utf8").trim().split("\n") : [])
      .map((line) => JSON.parse(line))
      .filter((entry) => entry.method === method);
  return {
    ...scratch,
    sent,
    prompts: (name?) => sent("session/prompt", name).map(({ params }) => params.prompt[0].text),
    heard: (type) => scratch.eventsOf("agent").flatMap(({ event }) => (event.type === type ? event : [])),
    start: (body, options?) => scratch.start(body, { ...defaults, ...options }),
    run: (body, options?) => scratch.run(body, { ...defaults, ...options }),
    resume: (run, options?) => scratch.resume(run, { ...services, ...options }),
  };
}

export const withTurns = (...turns) => withAgents({ scripted: { turns } });
