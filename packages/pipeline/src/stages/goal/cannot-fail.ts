const SUCCEEDS = String.raw`(true|:|exit 0|echo\b[^|&;<>\n(){}]*)$`;

const ONLY_SUCCEEDS = /^(true|:|exit 0|echo\b[^|&;<>\n]*)$/;
const FORGIVES = new RegExp(String.raw`\|\|\s*${SUCCEEDS}`);
const GOES_ON = new RegExp(String.raw`[;\n]\s*${SUCCEEDS}`);
const STOPS_EARLY = /\bset -\w*e|\bexit [1-9$]/;
const ENDS_IN_FILTER = /\|&?\s*(tail|head|cat|tee|sort|wc)(\s[^|&;\n()'"`]*)?$/;

/** Whether a command plainly does nothing but succeed, or ends by throwing its result away. */
export function cannotFail(command: string): boolean {
  return (
    ONLY_SUCCEEDS.test(command) ||
    FORGIVES.test(command) ||
    (GOES_ON.test(command) && !STOPS_EARLY.test(command)) ||
    (ENDS_IN_FILTER.test(command) && !command.includes("pipefail"))
  );
}
