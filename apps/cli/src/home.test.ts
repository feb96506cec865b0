import { expect, it } from "vitest";
import { attractorHome } from "./home.js";

it.each([
  [{ ATTRACTOR_HOME: "/state", XDG_DATA_HOME: "/data" }, "/state"],
  [{ ATTRACTOR_HOME: "~/state" }, "/home/me/state"],
  [{ ATTRACTOR_HOME: "", XDG_DATA_HOME: "/data" }, "/data/attractor"],
  [{ XDG_DATA_HOME: "relative" }, "/home/me/.local/share/attractor"],
])("finds the home for %j", (env, home) => {
  expect(attractorHome({ HOME: "/home/me", ...env })).toBe(home);
});
