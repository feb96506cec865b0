const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;

/** The mark of work that is under way, as it looks at a moment. */
export function spinnerAt(ms: number): string {
  return FRAMES.charAt(Math.floor(ms / FRAME_MS) % FRAMES.length);
}
