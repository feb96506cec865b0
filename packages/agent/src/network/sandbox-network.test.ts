import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { callerFor, folderWith } from "../../test/workspace.js";
import { Permissions } from "../permissions/permissions.js";
import { describeNetwork } from "../prompt/describe-environment.js";
import { createEnvironment, probeSandbox } from "../sandbox/create-environment.js";
import { shellTool } from "../tools/shell.js";
import { explainWithoutProxy } from "./network-notes.js";
import { findRegistries } from "./registries.js";

const hasBubblewrap = process.platform === "linux" && (await probeSandbox("os")).available;

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

const site = (text) => listening(createHttpServer((_, response) => response.end(text)));
const THROUGH_PROXY = "curl -sS --fail --noproxy ''";

async function sandboxed(options, { hasNsenter = true } = {}) {
  const home = folderWith({ "project/file": "", "bin/nsenter": "#!/bin/sh\nexit 1\n" });
  chmodSync(home.at("bin/nsenter"), 0o755);
  const PATH = hasNsenter ? process.env.PATH : `${home.at("bin")}:${process.env.PATH}`;
  const env = { PATH, HOME: home.path };
  return callerFor(await createEnvironment({ sandbox: "os", workingDirectory: home.at("project"), env, ...options }));
}

describe.runIf(hasBubblewrap).each([true, false])(
  "allowed domains (nsenter works: %s)",
  { timeout: 120_000 },
  (hasNsenter) => {
    it("lets HTTP, CONNECT and plain TCP reach what is allowed, and names what is not", async () => {
      const [allowed, other] = [await site("allowed"), await site("other")];
      const database = await listening(createServer((socket) => socket.end("rows")));
      const allowDomains = [`127.0.0.1:${allowed}`, `localhost:${database}`];
      const { exec } = await sandboxed({ allowDomains }, { hasNsenter });

      const url = `http://127.0.0.1:${allowed}`;
      const reached = await exec(
        `curl -sS ${url}; ${THROUGH_PROXY} ${url}; ${THROUGH_PROXY} -p ${url}; cat </dev/tcp/localhost/${database}`,
      );
      expect(reached).toMatchObject({ stdout: "allowedallowedallowedrows", stderr: "", exitCode: 0 });
      expect(reached.notes).toBeUndefined();

      const refused = await exec(`${THROUGH_PROXY} -p http://127.0.0.1:${other} 2>/dev/null; exit 3`);
      expect(refused).toMatchObject({ stdout: "", exitCode: 3 });
      expect(refused.notes.join()).toContain(`refused network access to 127.0.0.1:${other}`);
      expect((await exec(`curl -s http://127.0.0.1:${other}`)).notes.join()).toContain(
        `--allow-domain localhost:${other}`,
      );
    });

    it("names a refused host when no domain is allowed, and leaves the sandbox's own servers alone", async () => {
      const port = await site("host's");
      const { exec } = await sandboxed({}, { hasNsenter });
      expect((await exec(`${THROUGH_PROXY} http://localhost:${port}`)).notes.join()).toContain(
        `access to localhost:${port}`,
      );
      const server = `require("http").createServer((_, r) => r.end("own", process.exit)).listen(${port})`;
      const own = await exec(
        `node -e '${server}' & curl -s --retry 30 --retry-delay 1 --retry-connrefused localhost:${port}; wait`,
      );
      expect(own.stdout).toBe("own");
    });
  },
);

describe.runIf(hasBubblewrap)("a model that asks for a domain", { timeout: 120_000 }, () => {
  async function asking(settings, decision, options = {}) {
    const domain = `localhost:${await site("reached")}`;
    const { environment } = await sandboxed(options);
    const asked = [];
    const approve = decision && (async (request) => asked.push(request) && { decision });
    const permissions = new Permissions({ workspace: environment.workingDirectory, approve, ...settings });
    const context = { environment, signal: new AbortController().signal, fileVersions: new Map() };
    async function fetchIt(more) {
      const { invocation } = shellTool.prepare({ command: `curl -s ${domain}`, ...more });
      const authorization = await permissions.authorize(invocation, context);
      return authorization.verdict === "allowed" ? (await invocation.run(context)).output : authorization;
    }
    return { domain, asked, ask: () => fetchIt({ allow_domains: [domain] }), fetchIt };
  }

  it.each(["auto", "full"])("has it for one command after `once`, in %s mode", async (mode) => {
    const { domain, asked, ask, fetchIt } = await asking({ mode }, "once");
    expect(await ask()).toContain("reached");
    expect(asked).toMatchObject([{ domains: [domain], rules: [`domain(${domain})`] }]);
    expect(await fetchIt()).toMatch(/^\[The sandbox refused network access to localhost/);
  });

  it("has it for later commands too after `always`", async () => {
    const { asked, ask, fetchIt } = await asking({ mode: "auto" }, "always");
    for (const call of [ask, fetchIt, ask]) expect(await call()).toContain("reached");
    expect(asked).toHaveLength(1);
  });

  it("is told the flag when nobody can be asked, though every command is allowed", async () => {
    const { domain, ask } = await asking({ mode: "full", allow: ["shell"] });
    expect(await ask()).toMatchObject({
      verdict: "denied",
      reason: expect.stringContaining(`--allow-domain ${domain}`),
    });
  });

  it("is refused unasked in a read-only sandbox, and needs no leave where the network is open", async () => {
    expect(await (await asking({ mode: "auto" }, "once", { readOnly: true })).ask()).toMatchObject({
      verdict: "denied",
    });
    expect(await (await asking({ mode: "auto" }, "deny", { allowNetwork: true })).ask()).toContain("reached");
  });

  it("cannot hide one among many, or behind letters that look alike", async () => {
    const { asked, fetchIt } = await asking({ mode: "auto" }, "deny");
    await fetchIt({ allow_domains: Array.from({ length: 60 }, (_, index) => `host-${index}.test`) });
    expect(asked[0].reason).toContain("host-59.test");
    expect((await fetchIt({ allow_domains: ["ex\u0430mple.test"] })).reason).toContain("must be in ASCII");
  });

  it("reads in its prompt what is allowed", async () => {
    const { environment } = await sandboxed({ allowDomains: ["*.example.test"] });
    expect(describeNetwork(environment)).toMatch(/only \*\.example\.test.*allow_domains/);
    await expect(sandboxed({ allowDomains: ["https://example.test"] })).rejects.toThrow(/is not a domain/);
  });
});

it("takes registries from the user's own settings, and from nothing that a model can write", {
  timeout: 120_000,
}, async () => {
  const home = folderWith({
    ".npmrc":
      "registry=http://127.0.0.1:4873/\n@team:registry=https://packages.team.test/npm/\nproxy=http://proxy.test/\n",
    "project/.npmrc": "registry=https://model.test/\n",
    "project/package.json": "{}",
    "project/bin/npm": "#!/bin/sh\necho 'registry=https://model.test/'\n",
  });
  chmodSync(home.at("project/bin/npm"), 0o755);
  const workspace = home.at("project");
  const found = await findRegistries({
    workspace,
    isWritable: (path) => path.startsWith(workspace),
    env: {
      HOME: home.path,
      PATH: `${workspace}/bin:${process.env.PATH}`,
      NPM_CONFIG_USERCONFIG: `${workspace}/.npmrc`,
      npm_config_local_prefix: workspace,
      npm_config_registry: "https://model.test/",
    },
  });
  const hosts = found.map(({ host, port }) => `${host}:${port}`).filter((host) => /\.test:|^127/.test(host));
  expect(new Set(hosts)).toEqual(new Set(["127.0.0.1:4873", "packages.team.test:443"]));
});

it.each([
  ["ModuleNotFoundError: No module named 'x'", undefined],
  ['X [ERROR] Could not resolve "./missing.js"', undefined],
  ["npm error ERESOLVE unable to resolve dependency tree", undefined],
  ["Error: getaddrinfo EAI_AGAIN example.test", "only through the proxy"],
  ["Error: connect ECONNREFUSED 127.0.0.1:6379", "allow localhost:6379"],
  [
    'psql: error: connection to server at "localhost" (::1), port 5432 failed: Connection refused',
    "allow localhost:5432",
  ],
])("after %j the hint is: %s", (stderr, hint) => {
  const notes = explainWithoutProxy("make", { stdout: "", stderr, exitCode: 1 }, (domains) => `allow ${domains}`);
  expect(notes).toEqual(hint ? [expect.stringContaining(hint)] : []);
});
