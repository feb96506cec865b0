// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are .env files
import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { Masker, masksIn } from "./masker.js";

const TOKEN = "canary-4f9a-0123456789";
const pem = (type, options) => generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem" });
const KEY = pem("rsa", { modulusLength: 1024 });
const bodyOf = (key) => key.split("\n").filter((line) => line && !line.startsWith("-----"));

function workspaceWith(files) {
  const workspace = mkdtempSync(join(tmpdir(), "attractor-secrets-"));
  onTestFinished(() => rmSync(workspace, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), text);
  }
  return workspace;
}

function streamed(masker, chunks) {
  const stream = masker.stream();
  return Buffer.concat([...chunks.flatMap((chunk) => stream.write(Buffer.from(chunk))), stream.end()]).toString();
}

describe("variables", () => {
  it.each(["me", "you", "user"])("masks a value in the basic auth of %s", (user) => {
    const header = `Authorization: Basic ${btoa(`${user}:${TOKEN}`)}`;
    expect(new Masker({ variables: { DEPLOY_TOKEN: TOKEN } }).mask(header)).toMatch(
      /^Authorization: Basic \w{4,7}\[secret:DEPLOY_TOKEN:base64(#\d)?\]\w?=*$/,
    );
  });

  it("masks what a shell's startup file assigns, though it is not set, and leaves the rest of that file", () => {
    const rest = "PATH=/a:/b:/c:/d:/usr/local/bin\nexport GH_TOKEN=$(gh auth token)\nalias ll='ls -l'\n";
    const text = `${rest}export STRIPE_KEY=${TOKEN}\n`;
    const masker = new Masker({ variables: { HOME: workspaceWith({ ".zshrc": text }) } });
    expect(masker.mask(text)).toBe(`${rest}export STRIPE_KEY=[secret:home/.zshrc:STRIPE_KEY]\n`);
  });

  it.each(["GITHUB_TOKEN", "PGPASSWORD", "SECRET_KEY_BASE", "STRIPE_KEY", "DB_PASS", "apiKey", "JWT_SECRET_V2"])(
    "masks the value of %s wherever it stands",
    (name) => expect(new Masker({ variables: { [name]: TOKEN } }).mask(`a${TOKEN}b`)).toBe(`a[secret:${name}]b`),
  );

  it.each([
    ["PWD", "/home/Someone/project-1"],
    ["TOKENIZERS_PARALLELISM", "enabled-always"],
    ["issue_key", "PROJECT-1234"],
    ["TOKEN_URL", "https://example.com/oauth"],
    ["SSH_AUTH_SOCK", "/tmp/ssh-Ab12/agent.1"],
    ["GOOGLE_APPLICATION_CREDENTIALS", "/etc/google/account.json"],
  ])("leaves %s alone", (name, value) => {
    expect(new Masker({ variables: { [name]: value } }).mask(`${name}=${value}`)).toBe(`${name}=${value}`);
  });

  it("masks only the password of a URL, and that also where it stands alone", () => {
    const masker = new Masker({ variables: { DATABASE_URL: "postgres://app:p%40ss-w0rd-17@db/app" } });
    expect(masker.mask("postgres://app:p%40ss-w0rd-17@db/app")).toBe("postgres://app:[secret:DATABASE_URL]@db/app");
    expect(masker.mask("login with p@ss-w0rd-17")).not.toContain("w0rd");
  });

  it("knows a value as JSON, a URL and set -x write it, and puts back each as it was", () => {
    const value = `it's a "pass" wörd/17`;
    const masker = new Masker({ secrets: { ANY: value } });
    const text = [value, JSON.stringify(value), encodeURIComponent(value), value.replace("'", "'\\''")].join("\n");
    const masked = masker.mask(text);
    expect(masked).not.toContain("pass");
    expect(masker.unmask(masked, masksIn(masked))).toBe(text);
  });

  it("hides both of two secrets that overlap", () => {
    const masker = new Masker({ secrets: { A: "first-half-shared", B: "shared-second-half" } });
    expect(masker.mask("first-half-shared-second-half")).toBe("[secret:A][secret:B]");
  });
});

describe("secret files", () => {
  it("shows names and harmless values", () => {
    const lines = [
      ["PORT=3000"],
      ["API_URL=https://api.example.com/v1"],
      ["EMPTY_SECRET="],
      ["OTHER_TOKEN=${GITHUB_TOKEN}"],
      [`export STRIPE_SECRET="${TOKEN}" # live`, 'export STRIPE_SECRET="[secret:.env:STRIPE_SECRET]" # live'],
      ["# OLD_TOKEN=retired-0123456789", "# OLD_TOKEN=[secret:.env:OLD_TOKEN]"],
      ["DB=postgres://app:app@db/app", "DB=postgres://app:[secret:.env:DB]@db/app"],
      ["SIGNING=9f86d081884c7d659a2feaa0c55ad015", "SIGNING=[secret:.env:SIGNING]"],
    ];
    const text = lines.map(([line]) => line).join("\r\n");
    const masked = new Masker({ workspace: workspaceWith({ ".env": text }) }).mask(text);
    expect(masked.split("\r\n")).toEqual(lines.map((line) => line.at(-1)));
  });

  it.each([
    ["apps/api/.env.local", `A_SECRET = ${TOKEN}`],
    [".envrc", `export A=1 B_TOKEN=${TOKEN} C=2`],
    [".npmrc", `//registry.example.com/:_authToken=${TOKEN}`],
    [".netrc", `machine example.com login me password ${TOKEN}`],
    [".pgpass", `db:5432:*:app:${TOKEN}`],
    [".git-credentials", `https://me:${TOKEN}@example.com`],
    ["credentials.json", `{"id":1,"web":{"client_secret":"${TOKEN}"}}`],
    ["config/secrets.yml", `production:\n  secret_key_base: ${TOKEN}\n`],
    ["prod.tfvars", `db_password = "${TOKEN}"`],
    ["config/master.key", `${TOKEN}\n`],
    [".env", Buffer.from(`\ufeffA_TOKEN=${TOKEN}`, "utf16le")],
  ])("finds the secret in %s", (path, text) => {
    const masker = new Masker({ workspace: workspaceWith({ [path]: text }) });
    expect(masker.mask(`it is ${TOKEN}.`)).toMatch(/^it is \[secret:[^\]]+\]\.$/);
  });

  it("masks a short or common value only in its own assignment", () => {
    const masker = new Masker({ workspace: workspaceWith({ ".env": "DB_PASSWORD=test\nPG_PASSWORD=postgres\n" }) });
    const prose = "npm test on postgres, DB_PASSWORD=testing";
    expect(masker.mask(prose)).toBe(prose);
    expect(masker.mask("DB_PASSWORD=test")).toBe("DB_PASSWORD=[secret:.env:DB_PASSWORD]");
    expect(masker.mask('{"PG_PASSWORD": "postgres"}')).toBe('{"PG_PASSWORD": "[secret:.env:PG_PASSWORD]"}');
  });

  it("does the same for a value that a tracked file has, unless that is a secret file", () => {
    const workspace = workspaceWith({ ".env": `A_KEY=orders-2024-eu\nB_KEY=${TOKEN}\n`, "a.js": '"orders-2024-eu"' });
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...args], { cwd: workspace });
    git("init", "-q");
    git("add", "-f", ".");
    git("commit", "-qm", "Begin");
    expect(new Masker({ workspace }).mask(`orders-2024-eu A_KEY=orders-2024-eu ${TOKEN}`)).toBe(
      "orders-2024-eu A_KEY=[secret:.env:A_KEY] [secret:.env:B_KEY]",
    );
  });

  it("learns a new value, and still masks the old one", () => {
    const workspace = workspaceWith({ ".env": `A_TOKEN=${TOKEN}` });
    const masker = new Masker({ workspace });
    masker.refresh();
    writeFileSync(join(workspace, ".env"), "A_TOKEN=rotated-0123456789");
    expect(streamed(masker, [`${TOKEN} rotated-0123456789`])).toBe("[secret:.env:A_TOKEN] [secret:.env:A_TOKEN#2]");
  });

  it("does not take what a link leads to as readable by commands", () => {
    const workspace = workspaceWith({ elsewhere: `A_TOKEN=${TOKEN}`, "b.env": "B_TOKEN=other-0123456789" });
    symlinkSync("elsewhere", join(workspace, ".env"));
    const masker = new Masker({ workspace });
    expect(masker.mask(TOKEN)).toBe("[secret:.env:A_TOKEN]");
    expect(masker.isInWorkspace("[secret:.env:A_TOKEN]")).toBe(false);
    expect(masker.isInWorkspace("[secret:b.env:B_TOKEN]")).toBe(true);
  });
});

describe("pieces and other forms", () => {
  const RANDOM = "Zq7Lw2Xv9Rk4Tb8Nc3Hy6Jd1Mf5Gp0Su";
  const ENV = `STRIPE_SECRET=sk_live_${RANDOM}\nDB_PASSWORD=correct-horse-battery-staple\nPIN_SECRET=u8Kq2mZx7Wp4\n`;
  const printed = (command, files) => {
    const workspace = workspaceWith(files);
    const options = { cwd: workspace, env: { PATH: process.env.PATH }, encoding: "utf8" };
    const text = execFileSync("bash", ["--norc", "-c", `exec 2>&1; ${command}`], options);
    const masker = new Masker({ workspace });
    const masked = masker.mask(text);
    expect(masker.unmask(masked, masksIn(masked))).toBe(text);
    return { text, masker, masked, shown: masked.replace(/\[secret:[^\]]+\]/g, "*") };
  };

  it.each([
    ["head -c 40 .env", "STRIPE_SECRET=*"],
    ["cut -c1-26 .env", "STRIPE_SECRET=*\nDB_PASSWORD=*\nPIN_SECRET=*\n"],
    ["cut -c1-16 .env", "STRIPE_SECRET=sk\nDB_PASSWORD=*\nPIN_SECRET=*\n"],
    ["tail -c 9 .env", "*\n"],
    ["head -1 .env | cut -c30-40", "*\n"],
    ["head -1 .env | fold -w 25", "STRIPE_SECRET=*\n*\n*\n"],
    ["tail -1 .env | fold -w 17", "PIN_SECRET=*\n*\n"],
    ["head -1 .env | base64 -w 40", "U1RSSVBFX1NFQ1JFVD1*\n*Cg==\n"],
  ])("masks what `%s` shows, also a byte at a time", (command, expected) => {
    const { text, masker, masked, shown } = printed(command, { ".env": ENV });
    expect(shown).toBe(expected);
    expect(streamed(masker, [...text])).toBe(masked);
  });

  it.each(["od -c", "od -tx1", "od -tx1z", "od -x", "od -tx2 --endian=big", "od -An -tx1 | tr -d ' '"])(
    "masks a secret file's values in `%s`, at either alignment, and no other file's bytes",
    (dump) => {
      for (const margin of ["", "\n"]) {
        const env = `${margin}A_SECRET=${RANDOM}\n`;
        const { text, masker, masked, shown } = printed(`cat .env | ${dump}`, { ".env": env });
        const forms = [RANDOM, Buffer.from(RANDOM).toString("hex"), Buffer.from(RANDOM).swap16().toString("hex")];
        for (const form of forms) {
          const middle = form.slice(form.length / 4, form.length / 2 - 2);
          expect(shown.replaceAll(" ", "")).not.toContain(middle);
        }
        expect(masked).toContain("[secret:.env:A_SECRET:dump");
        expect(streamed(masker, [...text])).toBe(masked);
      }
      const other = printed(`seq 300 | ${dump}`, { ".env": ENV });
      expect(other.masked).toBe(other.text);
    },
  );

  it.each(["cut -c1-30 a.pem", "tail -c 100 a.pem", "fold -w 50 a.pem"])("masks a key's lines in `%s`", (command) => {
    const { shown } = printed(command, { "a.pem": KEY });
    for (const line of bodyOf(KEY).slice(1)) {
      for (const piece of line.match(/.{12}/g) ?? []) expect(shown).not.toContain(piece);
    }
  });

  it.each([String.raw`"Kq7$x-Zw\"9\\Rt'4é"`, String.raw`'Kq7$x Zw'\''9\Rt"4'`, String.raw`Kq7\&Zw$x/9Rt\!4`])(
    "masks %s as a shell reads and prints it",
    (written) => {
      const command = 'set -ax; . ./.env; : "$A_SECRET"; set +x; export -p | grep A_SECRET; printf "%q\\n" "$A_SECRET"';
      expect(printed(command, { ".env": `A_SECRET=${written}\n` }).shown).not.toMatch(/Kq7|Zw|Rt/);
    },
  );

  it.each([
    String.raw`Kq7/\u00e9 Zw&(9)`,
    String.raw`Kq7\/é Zw&(9)`,
    String.raw`Kq7/é Zw\u0026(9)`,
    "Kq7%2F%C3%A9+Zw%26%289%29",
    "Kq7%2f%c3%a9+Zw%26%289%29",
    "Kq7/%C3%A9%20Zw%26%289%29",
  ])("knows %s as JSON's or a URL's form of a value", (text) => {
    expect(new Masker({ secrets: { A: "Kq7/é Zw&(9)" } }).mask(text)).toMatch(/^\[secret:A#\d+\]$/);
  });

  it("masks a well-known issuer's token that is in no variable or file, but not an example of one", () => {
    const text = `gho_${RANDOM} ghp_${"x".repeat(36)}\n`;
    const masker = new Masker();
    const masked = streamed(masker, [text.slice(0, 12), text.slice(12)]);
    expect(masked).toMatch(/^\[secret:token:\w+\] ghp_x+\n$/);
    expect(masker.unmask(masked, masksIn(masked))).toBe(text);
  });

  it("leaves a token that an ordinary file had in the commit at which the work began, and no other", () => {
    const [fixture, inEnv, committed, staged] = ["ghp_1", "ghp_2", "glpat-3", "npm_4"].map((start) => start + RANDOM);
    const workspace = workspaceWith({ "a.js": `"${fixture}"`, "node_modules/.env": inEnv, committed, staged });
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...args], { cwd: workspace });
    git("init", "-q");
    git("add", "-f", "a.js", "node_modules");
    git("commit", "-qm", "Begin");
    const masker = new Masker({ workspace });
    git("add", "committed");
    git("commit", "-qm", "By a model");
    git("add", "staged");
    const text = [fixture, inEnv, committed, staged, `${fixture}x`].join(" ");
    for (const each of [masker, new Masker({ workspace, startCommit: masker.startCommit })])
      expect(each.mask(text).replace(/\[secret:[^\]]+\]/g, "*")).toBe(`${fixture} * * * *`);
  });

  it("leaves well-known prefixes, hosts and words that a secret has too", () => {
    const env = [
      `A_KEY=sk-ant-api03-${RANDOM}`,
      `B_SECRET=https://hooks.eu2-k8s.example.com/services/${RANDOM}`,
      "C_PASSWORD=production-database-7Hq2",
      `D_TOKEN=eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.e30.${RANDOM}`,
      "E_TOKEN=7f3a0000000000000000c91b",
    ];
    const innocent =
      "A_KEY=sk-ant-api03-... https://hooks.eu2-k8s.example.com/services/ production, database " +
      "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.other 00000000000000000000";
    expect(new Masker({ workspace: workspaceWith({ ".env": env.join("\n") }) }).mask(innocent)).toBe(innocent);
  });

  it("gives a later process the piece that a mask stands for, but never one that is short enough to be shown", () => {
    const variables = { A_TOKEN: RANDOM };
    expect(new Masker({ variables }).mask(RANDOM.slice(4, 16))).toBe("[secret:A_TOKEN:5-16]");
    expect(new Masker({ variables }).valueFor("[secret:A_TOKEN:5-16]")).toBe(RANDOM.slice(4, 16));
    expect(new Masker({ variables }).valueFor("[secret:A_TOKEN:5-6]")).toBeUndefined();
  });
});

describe("private keys", () => {
  const numbered = (key) => key.replace(/^/gm, (_, at) => `${at} | `);
  it.each([
    ["as they are", (key) => key],
    ["in JSON", JSON.stringify],
    ["with line numbers", numbered],
    ["in a diff", (key) => key.replace(/^/gm, "+")],
    ["on one line", (key) => key.replaceAll("\n", " ")],
  ])("masks them %s, and can put them back", (_, write) => {
    for (const key of [KEY, pem("ed25519"), pem("ec", { namedCurve: "P-256" })]) {
      const masker = new Masker();
      const masked = masker.mask(write(key));
      for (const line of bodyOf(key)) expect(masked).not.toContain(line.slice(-8));
      expect(masked.split("\n")).toHaveLength(write(key).split("\n").length);
      expect(masker.unmask(masked, masksIn(masked))).toBe(write(key));
    }
  });

  it("masks a line of a workspace's key without its header", () => {
    const masker = new Masker({ workspace: workspaceWith({ "certs/server.pem": KEY }) });
    expect(masker.mask(bodyOf(KEY)[3])).toMatch(/^\[secret:private-key:\w+\]$/);
  });

  it("leaves code that only names a header, and certificates", () => {
    const code = 'if (text.startsWith("-----BEGIN PRIVATE KEY-----")) return parse(text, "-----END PRIVATE KEY-----");';
    const certificate = KEY.replaceAll("PRIVATE KEY", "CERTIFICATE");
    expect(new Masker().mask(code + certificate)).toBe(code + certificate);
  });
});

describe("output in chunks", () => {
  const masker = new Masker({ variables: { A_TOKEN: TOKEN, B_TOKEN: `${TOKEN}-more`, DB_PASSWORD: "test" } });

  it("is masked as it would be whole, wherever it is cut", () => {
    const pieces = [TOKEN, "-more", "DB_PASSWORD=", "test", KEY, "BEGIN ", "canary-", "é", "\n", "x", " ".repeat(1990)];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
    const property = fc.property(
      texts,
      fc.oneof(fc.integer({ min: 1, max: 90 }), fc.integer({ min: 2001, max: 2100 })),
      (text, size) => {
        const bytes = Buffer.from(text);
        const count = Math.ceil(bytes.length / size);
        const chunks = Array.from({ length: count }, (_, index) => bytes.subarray(index * size, (index + 1) * size));
        expect(streamed(masker, chunks)).toBe(masker.mask(text));
        expect(masker.mask(text)).not.toContain(TOKEN);
      },
    );
    fc.assert(property, { numRuns: 200, seed: 1 });
  });

  it("is held back only where a secret may begin", () => {
    expect(masker.stream().write(Buffer.from("Running... canary-4f")).join("")).toBe("Running... ");
  });
});

it("masks the password in a remote's address, and leaves the rest of git's settings", () => {
  const workspace = workspaceWith({});
  const git = (...args) => execFileSync("git", args, { cwd: workspace, encoding: "utf8" });
  git("init", "--quiet");
  git("remote", "add", "origin", `https://deploy:${TOKEN}@forge.example/team/x7Kq2mZp9Lw4Rt8v.git`);
  expect(new Masker({ workspace }).mask(git("remote", "get-url", "origin"))).toBe(
    "https://deploy:[secret:git-config:url]@forge.example/team/x7Kq2mZp9Lw4Rt8v.git\n",
  );
});

it("masks a token that is known by its prefix, wherever two chunks split it", () => {
  const output = Buffer.from(`token: ${["github", "pat", "11AB0cd3Ef6Gh9Ij2Kl5Mn8Op"].join("_")}\n`);
  for (let at = 1; at < output.length; at++) {
    const stream = new Masker().stream();
    const pieces = [...stream.write(output.subarray(0, at)), ...stream.write(output.subarray(at)), stream.end()];
    expect(Buffer.concat(pieces).toString(), `split at ${at}`).toMatch(/^token: \[secret:token:\w+\]\n$/);
  }
});
