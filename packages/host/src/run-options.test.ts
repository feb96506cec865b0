import { describeWaiting, trustProject } from "@attractor/config";
import { shippedPrompts } from "@attractor/pipeline";
import { expect, it } from "vitest";
import { createProject, PROJECT, USER } from "../../config/test/project.js";
import { configuredSecrets } from "./agent-settings.js";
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

it("gives a run the secrets that are written in MCP servers' settings, and none of their plain values", () => {
  const { load } = createProject({
    [USER]: `[mcp.db]
      command = "server"
      args = ["postgres://app:Wj4nB7xQ2mLp@localhost/app"]
      env = { MY_TOKEN = "Hx83kdLq92mZpT47", DB_PASSWORD = "postgres", LEVEL = "debug-all" }
      [mcp.web]
      url = "http://localhost/mcp"
      headers = { Authorization = "Bearer Rt2Np5Kw9Yb4Hd6z" }`,
  });
  const servers = Object.entries(configuredSecrets(load())).filter(([name]) => name.startsWith("mcp."));
  expect(Object.fromEntries(servers)).toEqual({
    "mcp.db.args": "Wj4nB7xQ2mLp",
    "mcp.db.MY_TOKEN": "Hx83kdLq92mZpT47",
    "mcp.web.Authorization": "Rt2Np5Kw9Yb4Hd6z",
  });
});
