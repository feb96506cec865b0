import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { createScratch } from "../../test/scratch.js";

it("lists the catalog's models that match, with their prices", async () => {
  const { code, stdout } = await createScratch().run("models", "haiku-4-5");
  expect([code, stdout]).toEqual([0, expect.stringMatching(/claude-haiku-4-5 +anthropic +200k +1\.00 +5\.00/)]);
  expect(stdout).not.toContain("gpt");
});

it("asks each provider for its models, and fails for one whose key is refused", async () => {
  const server = createServer(({ headers }, response) => {
    response.statusCode = headers.authorization === "Bearer good" ? 200 : 401;
    response.end(JSON.stringify(response.statusCode === 200 ? { data: [{ id: "small-1" }] } : { error: "Bad key" }));
  });
  onTestFinished(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const env = { GROQ_API_KEY: "good", GROQ_BASE_URL: url, XAI_API_KEY: "expired", XAI_BASE_URL: url };

  const { code, stdout } = await createScratch().start(["models", "--check"], { env }).done;
  expect(code).toBe(1);
  expect(stdout).toContain("groq: ok, 1 model\n  small-1\n");
  expect(stdout).toMatch(/^xai: failed\..*Bad key/m);
});
