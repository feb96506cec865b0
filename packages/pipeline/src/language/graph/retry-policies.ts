/** The wait before a stage is tried again. */
export interface Backoff {
  readonly initialDelayMs: number;
  readonly factor: number;
  readonly maxDelayMs: number;
  readonly jitter: boolean;
}

export interface RetryPolicy {
  readonly maxRetries: number;
  readonly backoff: Backoff;
}

export const retryPolicyNames = ["none", "standard", "aggressive", "linear", "patient"] as const;

/** The presets that `retry_policy` names. */
export const retryPolicies: Readonly<Record<(typeof retryPolicyNames)[number], RetryPolicy>> = {
  none: policy(1, 200, 2),
  standard: policy(5, 200, 2),
  aggressive: policy(5, 500, 2),
  linear: policy(3, 500, 1),
  patient: policy(3, 2000, 3),
};

function policy(attempts: number, initialDelayMs: number, factor: number): RetryPolicy {
  return { maxRetries: attempts - 1, backoff: { initialDelayMs, factor, maxDelayMs: 60_000, jitter: true } };
}
