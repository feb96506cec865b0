import { RunError } from "@attractor/pipeline";
import { Client, Connection, isGrpcServiceError } from "@temporalio/client";
import { payloadCodec } from "../git/payload-codec.js";
import type { Remotes } from "../git/remote.js";
import type { TemporalOptions } from "../options.js";

const CONNECT_TIMEOUT_MS = 10_000;
const GRPC = { deadlineExceeded: 4, notFound: 5, permissionDenied: 7, unauthenticated: 16 };

/** The options that the SDK's two kinds of connection share. */
export function connectionOptions({ address, apiKey, tls = apiKey !== undefined }: TemporalOptions) {
  if (typeof tls === "boolean") return { address, apiKey, tls };
  const clientCertPair = tls.client && { crt: tls.client.certificate, key: tls.client.key };
  return {
    address,
    apiKey,
    tls: { serverRootCACertificate: tls.ca, serverNameOverride: tls.serverName, clientCertPair },
  };
}

/** Connects, and makes sure that the namespace is there and open to us. */
export async function connect(options: TemporalOptions, remotes: Remotes): Promise<Client> {
  const { address, namespace = "default" } = options;
  if (!/^(\[[\da-f:.]+\]|[\w.-]+)(:\d{1,5})?$/i.test(address)) {
    throw new RunError("not_ready", "Write the address of Temporal as HOST:PORT, such as localhost:7233.");
  }
  await ping(options, namespace);
  const connection = Connection.lazy(connectionOptions(options));
  return new Client({ connection, namespace, dataConverter: { payloadCodecs: [payloadCodec(remotes)] } });
}

/** On a connection without the SDK's retries, which would spend many seconds on a closed port and hide why. */
async function ping(options: TemporalOptions, namespace: string): Promise<void> {
  let connection: Connection | undefined;
  try {
    connection = Connection.lazy({ ...connectionOptions(options), interceptors: [] });
    const { workflowService } = connection;
    await connection.withDeadline(Date.now() + CONNECT_TIMEOUT_MS, () =>
      workflowService.describeNamespace({ namespace }),
    );
  } catch (cause) {
    throw new RunError("not_ready", explain(cause, options.address, namespace), { cause });
  } finally {
    await connection?.close();
  }
}

function explain(error: unknown, address: string, namespace: string): string {
  const { code, details } = isGrpcServiceError(error) ? error : { code: undefined, details: String(error) };
  if (code === GRPC.notFound) return `Temporal at ${address} has no namespace "${namespace}".`;
  if (code === GRPC.permissionDenied || code === GRPC.unauthenticated) {
    return `Temporal at ${address} refused access to the namespace "${namespace}" (${details}). Check the API key.`;
  }
  const detail = details.replace(/^.*Last error: (Error: )?|[.\s]*(\(\d{4}-[^)]*\))?[.\s]*Resolution note:.*$/gs, "");
  const why = code === GRPC.deadlineExceeded ? `no answer in ${CONNECT_TIMEOUT_MS / 1000} s` : detail;
  return `Cannot reach Temporal at ${address}: ${why}. Check that it runs there, and the TLS settings.`;
}
