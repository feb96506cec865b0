const SECRET_WORD =
  "(?:api[_-]?key|(?:access|private|secret)[_-]?key|secret|token|passw(?:or)?d|passphrase|credentials?)";
const SECRET_NAME = new RegExp(`${SECRET_WORD}(?:_BASE)?$|_(?:KEY|PASS|PAT)$`, "i");

/** In each, the first group is the secret. */
const SHAPES = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\w\s+/=:,\\-]*)/g,
  /\b((?:sk|rk|gh[pousr]|github_pat|glpat|xox[abeprs]|npm|hf|pypi)[-_](?=[\w-]{0,80}\d)[\w-]{16,})/g,
  /\b((?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,})/g,
  /(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)/g,
  /:\/\/[^\s/:@]{0,100}:([^\s/@$<{][^\s/@]{0,200})@/g,
  /\b(?:Bearer|Basic) ((?=[\w.~+/=-]{0,80}[\d=])[\w.~+/=-]{12,})/g,
];

/** Something with a secret's name is given a value: in quotes, as in a `.env` file, or with a digit in it. */
const ASSIGNMENTS = [
  new RegExp(`${SECRET_WORD}\\\\?["']?(?: ?[:=] ?| is )\\\\?["']([^"'\\\\\\s$<{][^"'\\\\\\n]{5,200})\\\\?["']`, "gi"),
  new RegExp(`${SECRET_WORD}=([^\\s"'\`\\\\$<{(][^\\s"'\`\\\\(,;&]{5,200})(?![^\\s"'\`\\\\,;&])`, "gi"),
  new RegExp(`${SECRET_WORD}(?: ?[:=] ?| is | )\`?((?=[\\w!@#%^*+/=-]{0,80}\\d)[\\w!@#%^*+/=-]{6,200})`, "gi"),
];

/** A shorter value is likelier to be a word or a number that also stands elsewhere. */
const SHORTEST_VALUE = 6;

type Variables = Readonly<Record<string, string | undefined>>;

/** The values of the variables that are named like secrets, or are among `alsoNamed`. */
export function secretValues(variables: Variables, alsoNamed: readonly string[] = []): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => {
    const isSecret = (SECRET_NAME.test(name) || alsoNamed.includes(name)) && value.length >= SHORTEST_VALUE;
    return isSecret ? [value] : secretsIn(value);
  });
}

/** What looks like a key, a token or a password in a text. */
export function secretsIn(text: string): string[] {
  const found = [...SHAPES, ...ASSIGNMENTS].flatMap((shape) => Array.from(text.matchAll(shape), (match) => match[1]));
  return [...new Set(found.filter((secret) => secret !== undefined))];
}

/** A text with a mark in place of each secret, wherever it stands. */
export function withoutSecrets(text: string, secrets: readonly string[]): string {
  const longestFirst = [...new Set(secrets)].sort((first, second) => second.length - first.length);
  return longestFirst.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
}
