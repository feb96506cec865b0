import { expect, it } from "vitest";
import { stoppedClock } from "../../test/clock.js";
import { StageClock } from "./stage-clock.js";

it("stands still while any person is waited for, and then runs out of what was left", async () => {
  const { pass } = stoppedClock();
  const clock = new StageClock(1000);
  await clock.runDuring(async () => {
    await pass(400);
    await Promise.all([clock.standDuring(async () => {}), clock.standDuring(() => pass(5000))]);
    await pass(599);
    expect(clock.signal.aborted).toBe(false);
    await pass(1);
    expect(clock.signal.aborted).toBe(true);
  });
});

it("runs neither before the attempt nor after it", async () => {
  const { pass } = stoppedClock();
  const clock = new StageClock(1000);
  await pass(5000);
  await clock.runDuring(() => pass(999));
  await pass(5000);
  expect(clock.signal.aborted).toBe(false);
});
