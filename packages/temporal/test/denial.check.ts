import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { isDenial, Remotes } from "../src/git/remote.js";

it.each([
  [401, true],
  [403, true],
  [404, true],
  [429, false],
  [503, false],
])("takes git's complaint about HTTP %i for a denial: %s", async (status, denies) => {
  const server = createServer((_request, response) => response.writeHead(status).end()).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const home = mkdtempSync(join(tmpdir(), "denial-"));
  const remotes = new Remotes(home, { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" });
  const remote = await remotes.open(`http://127.0.0.1:${server.address().port}/app.git`);
  const update = { ref: "refs/heads/work", from: undefined, to: await remote.repository.emptyCommit() };
  const { message } = await remote.push("run", [update], { ms: 0 }).catch((error) => error);
  expect([message, isDenial(message)]).toEqual([expect.stringContaining("Cannot push"), denies]);
});

it.each([
  ["git@example.com: Permission denied (publickey). fatal: Could not read from remote repository.", true],
  ["ERROR: Permission to team/app.git denied to deploy key", true],
  ["ssh: connect to host example.com port 22: Connection refused fatal: Could not read from remote repository.", false],
  ["ssh: Could not resolve hostname example.com: Temporary failure in name resolution", false],
])("takes %j for a denial: %s", (complaint, denies) => {
  expect(isDenial(complaint)).toBe(denies);
});
