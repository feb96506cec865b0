import { describeWaiting, trustProject } from "@attractor/config";
import { shippedPrompts } from "@attractor/pipeline";
import { expect, it } from "vitest";
import { createProject, PROJECT, USER } from "../../config/test/project.js";
import { newRunOptions } from "./run-options.js";

const OURS = "work/.attractor/prompts/verifier.md";
const MINE = "home/.config/attractor/prompts/verifier.md";
const prompt = (mark) => `${mark}\n${shippedPrompts.verifier}`;

it("takes a project's prompts, and what makes verification laxer, only with trust", () => {
  const { load } = createProject({
    [MINE]: prompt("mine"),
    [OURS]: prompt("ours"),
    [`${OURS}~`]: "a backup",
    [PROJECT]: '[verification]\ntiers = ["deterministic"]\nthreshold = 0.1\nvotes = 5',
  });
  expect(describeWaiting(load()).map(({ key }) => key)).toEqual([
    "verification.tiers",
    "verification.threshold",
    "prompts.verifier",
  ]);
  expect(newRunOptions(load(), {})).toMatchObject({
    prompts: { verifier: prompt("mine") },
    verification: { tiers: ["deterministic", "judge"], retries: 3, threshold: 0.8, votes: 5 },
  });
  trustProject(load());
  expect(newRunOptions(load(), {})).toMatchObject({
    prompts: { verifier: prompt("ours") },
    verification: { threshold: 0.1 },
  });
});

it("names each file that has a misspelt name or placeholder", () => {
  const { load } = createProject({ [MINE]: prompt("{{critera}}"), [MINE.replace("verifier", "verifyer")]: "" });
  expect(() => newRunOptions(load(), {})).toThrow(
    /verifier.md: \{\{critera\}\} is no placeholder.*\n.*verifyer.md: .*Did you mean `verifier`/,
  );
});

it("puts flags over the settings, and the settings' bounds under the pipeline's", () => {
  const { load } = createProject({
    [USER]: 'limits = { max_visits = 7, max_duration = "1h" }\nplanning.max_replans = 5\nmemory.enabled = true',
  });
  const flags = { maxDuration: 1500, subtaskTimeout: 2000, memory: false, snapshots: false };
  const options = newRunOptions(load({}, flags), flags);
  expect(options).toMatchObject({
    maxDurationMs: 1500,
    maxReplans: 5,
    subtaskTimeoutMs: 2000,
    memory: false,
    snapshots: false,
    defaultBounds: { maxCostUsd: 25, maxVisits: 7, maxDurationMs: 3_600_000 },
  });
  expect(options).not.toHaveProperty("maxVisits");
});
