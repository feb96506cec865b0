import { join } from "node:path";
import { preparePipeline } from "@attractor/pipeline";
import { describe, expect, it } from "vitest";
import { createProject } from "../../../../packages/config/test/project.js";
import { starterPipeline } from "./starter-pipeline.js";
import { findTestCommand } from "./test-command.js";

describe("the starter pipeline", () => {
  it.each([
    [{ "package.json": '\uFEFF{"scripts":{"test":"x"}}' }, "npm test"],
    [{ "package.json": '{"scripts":{"test":"x"}}', "pnpm-lock.yaml": "" }, "pnpm test"],
    [{ "package.json": '{"scripts":{"test":"echo Error: no test specified"}}', "go.mod": "" }, "go test ./..."],
    [{ Makefile: "all:\ncheck: all\n", "Cargo.toml": "" }, "make check"],
    [{ Makefile: Buffer.from("# caf\xe9\ntest:\n", "latin1") }, "make test"],
    [{ "package.json": '{"scripts":{"test":"x"}}', "yarn.lock": "", "node_modules/a": "" }, "npm test"],
    [{ "pyproject.toml": "", "uv.lock": "", "bin/uv": "" }, "uv run pytest"],
    [{ "pyproject.toml": "", "uv.lock": "", ".venv/bin/python": "" }, ".venv/bin/python -m pytest"],
    [{ "pyproject.toml": "", "poetry.lock": "" }, "python3 -m pytest"],
    [{ "README.md": "" }, undefined],
  ])("takes its test command from %j", (files, command) => {
    const { root } = createProject(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [`work/${name}`, text])),
    );
    expect(findTestCommand(join(root, "work"), { PATH: join(root, "work/bin") })).toBe(command);
  });

  it.each(["npm test", String.raw`grep -q "a\.b\n" f && echo \"$HOME \\`])(
    "is valid, and keeps %s as it is",
    (command) => {
      const { diagnostics, pipeline } = preparePipeline(starterPipeline(command));
      expect(diagnostics.filter(({ severity }) => severity !== "info")).toEqual([]);
      expect(JSON.stringify(pipeline.nodes.get("test"))).toContain(JSON.stringify(command));
    },
  );
});
