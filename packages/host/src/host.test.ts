import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, it, onTestFinished } from "vitest";
import { createProject, DOTENV, USER } from "../../config/test/project.js";
import { agentSettings, checkProviders, chooseModel, createClient, mcpServersOf } from "./index.js";

it("takes a key from the .env of a folder that is not trusted, but not one that comes with an address", () => {
  const { load } = createProject({ [DOTENV]: "XAI_API_KEY=a\nOPENAI_BASE_URL=http://a.invalid\nOPENAI_API_KEY=b" });
  expect(createClient(load()).configuredProviders).toEqual(["xai", "ollama"]);
});

it("gives an MCP server its secrets by reference, and leaves out one that lacks its variable", () => {
  const server = (name) => `mcp.${name} = { command = "x", env = { T = "$\{${name}}" }, call_timeout = "2m" }\n`;
  const warnings = [];
  const config = createProject({ [USER]: server("A") + server("B") }).load({ A: "value" });
  const servers = mcpServersOf(config, (message) => warnings.push(message));
  expect(servers).toEqual({ A: { command: "x", args: [], env: { T: "value" }, callTimeoutMs: 120_000 } });
  expect(warnings).toEqual([expect.stringContaining("mcp.B.env.T needs the variable B")]);
});

describe("the default model", () => {
  const choose = (config, provider) => chooseModel(config, createClient(config), provider);

  it("is the configured one, else that of a provider with a key", async () => {
    const keys = { OPENAI_API_KEY: "k", XAI_API_KEY: "k" };
    const configured = createProject({ [USER]: 'model = "grok"' });
    expect(await choose(configured.load(keys))).toEqual({ model: "grok" });
    expect(await choose(configured.load(keys, { model: "planner" }))).toEqual({ model: "grok" });
    expect(await choose(configured.load(keys), "openai")).toMatchObject({ provider: "openai" });
    expect(await choose(createProject().load(keys))).toMatchObject({ provider: "openai" });
  });

  it("is else one of Ollama's, which a check lists", async () => {
    const models = [{ name: "nomic-embed-text:latest" }, { name: "qwen3:8b" }];
    const server = createServer((_request, response) => response.end(JSON.stringify({ models })));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    const config = createProject().load({ OLLAMA_HOST: `127.0.0.1:${server.address().port}` });
    expect(await choose(config)).toEqual({ model: "qwen3:8b", provider: "ollama" });
    expect(await checkProviders(config)).toMatchObject([
      { provider: "ollama", models: models.map(({ name }) => name) },
    ]);
  });

  it("is else explained in five lines", async () => {
    await expect(choose(createProject().load())).rejects.toThrow(/^There is no model.*(\n.*){4}$/);
  });

  it("names the variable that the only provider lacks", async () => {
    const { load } = createProject({
      [USER]: 'providers.a = { base_url = "http://a.invalid", api_key_env = "A_KEY" }',
    });
    await expect(choose(load())).rejects.toThrow("set A_KEY");
  });
});

it("reads a prompt's file from beside the settings, and says if it is missing", () => {
  const { load, write } = createProject({ [USER]: 'system_prompt.replace_file = "mine.md"' });
  expect(() => agentSettings(load())).toThrow(/system_prompt.replace_file names .*mine.md/);
  write("home/.config/attractor/mine.md", "Be brief.\n");
  expect(agentSettings(load()).systemPrompt).toBe("Be brief.");
});
