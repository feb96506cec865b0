/** Between these two the terminal shows nothing of what is drawn, and the cursor is hidden. */
export const BEGIN_FRAME = "\x1b[?2026h\x1b[?25l";
export const END_FRAME = "\x1b[?2026l";
export const SHOW_CURSOR = "\x1b[?25h";
export const WRAP_OFF = "\x1b[?7l";
export const WRAP_ON = "\x1b[?7h";
