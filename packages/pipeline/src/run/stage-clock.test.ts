import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { expect, it } from "vitest";
import { StageClock } from "./stage-clock.js";

it("stands still while any person is waited for, and then runs out", async () => {
  const clock = new StageClock(1);
  await clock.runDuring(async () => {
    await Promise.all([clock.standDuring(async () => {}), clock.standDuring(() => setTimeout(20))]);
    expect(clock.signal.aborted).toBe(false);
    await once(clock.signal, "abort");
  });
});
