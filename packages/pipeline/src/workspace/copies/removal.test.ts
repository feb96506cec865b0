import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { Removal } from "./removal.js";

function makeCopy() {
  const folder = mkdtempSync(join(tmpdir(), "attractor-removal-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const copy = join(folder, "a $(copy)");
  mkdirSync(join(copy, "locked/inner"), { recursive: true });
  writeFileSync(join(copy, "locked/inner/file"), "");
  mkdirSync(join(folder, "outside"));
  writeFileSync(join(folder, "outside/mine"), "");
  symlinkSync(join(folder, "outside"), join(copy, "link"));
  for (const path of ["locked/inner", "locked"]) chmodSync(join(copy, path), 0o500);
  return { folder, copy };
}

it("frees a copy's place at once, and removes nothing that a link in it leads to", async () => {
  const { folder, copy } = makeCopy();
  const removal = Removal.of(copy);
  expect(existsSync(copy)).toBe(false);
  await removal?.wait();
  expect(readdirSync(folder)).toEqual(["outside"]);
  expect(readdirSync(join(folder, "outside"))).toEqual(["mine"]);
});

it("goes on when nobody waits for it, also through folders that cannot be written", async () => {
  const { folder, copy } = makeCopy();
  const removal = Removal.of(copy);
  await removal?.wait(AbortSignal.abort());
  expect(removal?.isRunning).toBe(true);
  await vi.waitFor(() => expect(readdirSync(folder)).toEqual(["outside"]), { timeout: 20_000 });
});
