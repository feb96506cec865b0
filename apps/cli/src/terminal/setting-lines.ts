import type { Config, ShownSetting } from "@attractor/config";
import { harmless, harmlessLine } from "@attractor/tui/text";

const WIDEST_ALIGNED = 56;

/** Settings as lines of TOML, each with its origin as a comment. Nothing is cut short. */
export function settingLines(settings: readonly ShownSetting[], { places }: Config): string[] {
  const lines = settings.map(({ key, value, origin }) => ({
    text: harmless(`${key} = ${JSON.stringify(value)}`),
    origin: origin.replace(`${places.project}/`, "").replace(`${places.userHome}/`, "~/"),
  }));
  const width = lines.reduce(
    (most, { text }) => (text.length > WIDEST_ALIGNED ? most : Math.max(most, text.length)),
    0,
  );
  return lines.map(({ text, origin }) => `${text.padEnd(width)}  # ${harmlessLine(origin)}`);
}
