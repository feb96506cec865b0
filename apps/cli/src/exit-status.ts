/** What the process's exit status means. Scripts rely on these. */
export const ExitStatus = {
  success: 0,
  failed: 1,
  /** Bad usage, an invalid pipeline, a missing key, a run that has an owner. */
  notStarted: 2,
  paused: 3,
  /** By Ctrl-C. The work can be resumed. */
  interrupted: 130,
} as const;
