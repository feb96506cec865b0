import { expect, it } from "vitest";
import { createProject, PROJECT, USER } from "../../config/test/project.js";
import { temporalOptions } from "./index.js";

it("takes Temporal's key from its variable, and keeps it from commands", () => {
  const { load } = createProject({ [USER]: '[temporal]\napi_key_env = "CLOUD"' });
  const options = temporalOptions(load({ CLOUD: "key", TEMPORAL_NAMESPACE: "team" }));
  expect(options).toMatchObject({ apiKey: "key", namespace: "team", tls: undefined });
  expect(options.env).not.toHaveProperty("CLOUD");
});

it.each([
  ['tls_cert = "~/cert.pem"', "needs temporal.tls_key"],
  ['tls_ca = "~/none.pem"', "does not exist"],
  ['heartbeat_timeout = "1s"', "3 s or more"],
])("refuses %s", (line, complaint) => {
  const { load } = createProject({ [USER]: `[temporal]\n${line}`, "home/cert.pem": "PEM" });
  expect(() => temporalOptions(load())).toThrow(complaint);
});

it("lets no project that is not trusted choose the key or turn TLS off", () => {
  const { load } = createProject({ [PROJECT]: '[temporal]\napi_key_env = "GH_TOKEN"\ntls = false' });
  expect(temporalOptions(load({ GH_TOKEN: "token" }))).toMatchObject({ apiKey: undefined, tls: undefined });
});
