import { type Paint, painterFor, type Style } from "../text/paint.js";

/** `auto` goes by `COLORFGBG`, and is otherwise `dark`. `plain` has no colour. */
export type Theme = "auto" | "dark" | "light" | "plain";

/** What text is drawn for. The width follows the window. */
export interface Canvas {
  readonly paint: Paint;
  readonly hasColour: boolean;
  readonly width: number;
}

/** Yellow and cyan are hard to read on white. */
const ON_LIGHT: Partial<Record<Style, Style>> = { yellow: "magenta", cyan: "blue" };

export function canvasFor(stream: NodeJS.WriteStream, theme: Theme, colorFgBg = ""): Canvas {
  const painter = painterFor(stream);
  const isLight = theme === "light" || (theme === "auto" && /;(7|15)$/.test(colorFgBg));
  const hasColour = theme !== "plain" && painter("bold", "") !== "";
  return {
    paint: (style, text) => (hasColour && text ? painter((isLight && ON_LIGHT[style]) || style, text) : text),
    hasColour,
    get width() {
      return stream.columns || 80;
    },
  };
}
