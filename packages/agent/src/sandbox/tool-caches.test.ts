import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { createEnvironment, probeSandbox } from "./create-environment.js";
import { ToolCaches } from "./tool-caches.js";

const hasBubblewrap = process.platform === "linux" && (await probeSandbox("os")).available;
const JAR = "repository/a/b/1/b-1.jar";
const FILES = {
  "home/.cargo/credentials.toml": "secret",
  "home/.cargo/registry/src/index/dep-1.0.0/lib.rs": "crate",
  "home/.cargo/registry/index/index/.cache/dep": "old",
  [`home/.m2/${JAR}`]: "jar",
  "project/Cargo.toml": "",
  "project/server/pom.xml": "",
};

function machine({ overlays }) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "caches-")));
  const at = (path) => join(root, path);
  const write = (path, text, mode) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), text, { mode });
  };
  for (const [path, text] of Object.entries(FILES)) write(path, text);
  const bwrap = execFileSync("sh", ["-c", "command -v bwrap"], { encoding: "utf8" }).trim();
  if (!overlays)
    write("old/bwrap", `#!/bin/sh\ncase "$*" in *--overlay-src*) exit 1;; esac\nexec ${bwrap} "$@"\n`, 0o755);
  const env = { HOME: at("home"), PATH: `${at("old")}:${process.env.PATH}` };
  return {
    at,
    read: (path) => readFileSync(at(path), "utf8"),
    async sandbox(options) {
      const environment = await createEnvironment({ sandbox: "os", workingDirectory: at("project"), env, ...options });
      onTestFinished(() => environment.cleanup());
      return async (command) => (await environment.execCommand(command, { timeoutMs: 60_000 })).stdout;
    },
  };
}

const PLACES = `cargo=\${CARGO_HOME:-~/.cargo}; maven=\${MAVEN_USER_HOME:-~/.m2};`;

describe.runIf(hasBubblewrap).each([{ overlays: true }, { overlays: false }])("with overlays: $overlays", (kind) => {
  it("gives tools what the user's caches hold, takes their writes, and leaves the user's as they were", async () => {
    const { sandbox, read, at } = machine(kind);
    const run = await sandbox();
    const seen =
      await run(`${PLACES} cat $cargo/registry/src/index/dep-1.0.0/lib.rs $maven/${JAR} $cargo/credentials.toml
      echo new > $cargo/registry/index/index/.cache/dep && touch $maven/repository/a/b/1/b-1.pom && echo " wrote"
      echo changed > $maven/${JAR}; echo changed > ~/.m2/${JAR}`);
    expect(seen).toBe("cratejar wrote\n");
    expect({
      jar: read(`home/.m2/${JAR}`),
      index: read("home/.cargo/registry/index/index/.cache/dep"),
      hasPom: existsSync(at("home/.m2/repository/a/b/1/b-1.pom")),
    }).toEqual({ jar: "jar", index: "old", hasPom: false });
  });

  it("keeps what one sandbox downloads for another that has no network", async () => {
    const { sandbox } = machine(kind);
    const caches = new ToolCaches();
    onTestFinished(() => caches.remove());
    const [fetch, check] = [await sandbox({ caches, allowNetwork: true }), await sandbox({ caches })];
    await fetch(`${PLACES} echo fetched > $cargo/registry/src/index/new`);
    expect(await check(`${PLACES} cat $cargo/registry/src/index/new`)).toBe("fetched\n");
  });
});
