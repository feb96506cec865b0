import { createHash } from "node:crypto";
import { SandboxError } from "./sandbox.js";
import { type HostVariables, tryProgram } from "./try-program.js";

/** The package's Dockerfile, repeated here so that it survives bundling. A test keeps the two the same. */
export const DOCKERFILE = String.raw`FROM node:22-bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git make procps ripgrep \
      python3 python-is-python3 python3-pip python3-pytest python3-venv \
 && rm -rf /var/lib/apt/lists/*
USER node
`;

const BUILD_TIMEOUT_MS = 20 * 60_000;

/** The name of the default image, which is built on first use and again whenever the Dockerfile changes. */
export async function defaultImage(env: HostVariables): Promise<string> {
  const image = `attractor-sandbox:${createHash("sha256").update(DOCKERFILE).digest("hex").slice(0, 12)}`;
  if ((await tryProgram(["docker", "image", "inspect", image], env)).status === "ok") return image;
  const options = { input: DOCKERFILE, timeout: BUILD_TIMEOUT_MS };
  const build = await tryProgram(["docker", "build", "--tag", image, "-"], env, options);
  if (build.status === "ok") return image;
  throw new SandboxError(
    `The sandbox's image could not be built: ${build.text}.`,
    "Building it needs the network once. You can also name an image of your own.",
  );
}
