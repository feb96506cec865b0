import { spawn } from "node:child_process";
import { once } from "node:events";
import { Socket } from "node:net";
import { messageOf } from "../environment/system-error.js";
import { SandboxError, type SandboxLimits } from "./sandbox.js";
import { findProgram, type HostVariables, tryProgram } from "./try-program.js";

/** A host path, or an empty folder if there is no `source`, and where it appears in the container. */
export interface Mount {
  source?: string;
  path: string;
  writable: boolean;
}

/** How to start a container. */
export interface ContainerPlan {
  image: string;
  workspace: string;
  /** As `uid:gid`. */
  user: string;
  mounts: Mount[];
  allowNetwork: boolean;
  limits: SandboxLimits;
}

/** A running container. */
export interface Container {
  name: string;
  remove(): Promise<void>;
}

const DEFAULT_CPUS = 2;

/** The first process waits on its input. That ends when we do, however we die, and Docker then removes the container. */
const HOLD =
  'test -w . || { echo "the user $(id -u) may not write $PWD" >&2; exit 1; }; echo ready; exec cat >/dev/null';

export async function startContainer(plan: ContainerPlan, env: HostVariables): Promise<Container> {
  const name = `attractor-${crypto.randomUUID()}`;
  const cpus = await cpusWithinEngine(plan.limits.cpus ?? DEFAULT_CPUS, env);
  const args = runArguments(name, { ...plan, limits: { ...plan.limits, cpus } });
  const client = spawn(findProgram("docker", env), args, { cwd: "/", env, detached: true });
  let complaint = "";
  client.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(-1000);
  });
  const remove = async (): Promise<void> => {
    client.stdin.destroy();
    await tryProgram(["docker", "rm", "--force", name], env);
  };

  const [first] = await Promise.race([once(client.stdout, "data"), once(client, "close")]).catch((error: unknown) => {
    complaint = messageOf(error);
    return [];
  });
  if (!(first instanceof Buffer)) {
    await remove();
    throw new SandboxError(
      `The Docker sandbox could not start: ${complaint.trim()}.`,
      "Check that the image exists, and that the workspace is shared with Docker and belongs to a user other than root.",
    );
  }
  client.unref();
  for (const stream of [client.stdin, client.stdout, client.stderr]) if (stream instanceof Socket) stream.unref();
  return { name, remove };
}

/** Docker refuses a limit above what its engine has, and that may be a small virtual machine. */
async function cpusWithinEngine(wanted: number, env: HostVariables): Promise<number> {
  const { text } = await tryProgram(["docker", "info", "--format={{.NCPU}}"], env);
  return Math.min(wanted, Number(text) || wanted);
}

function runArguments(name: string, { image, workspace, user, mounts, allowNetwork, limits }: ContainerPlan): string[] {
  const { memoryMb = 4096, cpus, processes = 1024 } = limits;
  return [
    ...["run", "--rm", "--interactive", "--init", `--name=${name}`, "--label=attractor=sandbox"],
    ...["--cap-drop=ALL", "--security-opt=no-new-privileges", "--read-only", `--user=${user}`],
    ...(allowNetwork ? [] : ["--network=none"]),
    ...[`--memory=${memoryMb}m`, `--memory-swap=${memoryMb}m`, `--cpus=${cpus}`, `--pids-limit=${processes}`],
    ...mounts.map(mountArgument),
    ...[`--workdir=${workspace}`, "--entrypoint=/bin/sh", image, "-c", HOLD],
  ];
}

/** Docker reads the value as a line of CSV, so a comma in a path must not be able to start another field. */
function mountArgument({ source, path, writable }: Mount): string {
  const fields = source ? ["type=bind", `source=${source}`, `target=${path}`] : ["type=tmpfs", `target=${path}`];
  const quote = (field: string): string => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field);
  return `--mount=${[...fields, ...(writable ? [] : ["readonly"])].map(quote).join(",")}`;
}
