import { harmless, harmlessLine } from "../text/harmless.js";

const WIDEST_ALIGNED = 56;

interface ShownSetting {
  readonly key: string;
  readonly value: unknown;
  readonly origin: string;
}

/** The folders that are left out of an origin's path. */
interface Places {
  readonly project: string;
  readonly userHome: string;
}

/** Settings as lines of TOML, each with its origin as a comment. Nothing is cut short. */
export function settingLines(settings: readonly ShownSetting[], places: Places): string[] {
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
