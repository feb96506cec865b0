import { HttpResponse, http } from "msw";
import { setupServer } from "msw/node";
import { afterAll, afterEach, beforeAll } from "vitest";
import { Client } from "../src/index.js";
import { planReply } from "../src/testing/script.js";
import { WIRE_FORMATS } from "../src/testing/scripted-server.js";
import { adapterFor, baseUrl, PROTOCOLS } from "./wire.js";

/** Starts msw for a test file. The function that it returns puts a script behind the global `fetch`. */
export function useMockProviders() {
  const server = setupServer();
  beforeAll(() => server.listen({ onUnhandledRequest: "error" }));
  afterEach(() => server.resetHandlers());
  afterAll(() => server.close());

  return function serve(script) {
    const requests = [];
    server.use(
      http.post(`${baseUrl}/api/show`, () => HttpResponse.json({ capabilities: ["tools", "vision", "thinking"] })),
      http.post(`${baseUrl}/*`, async ({ request: incoming }) => {
        const path = new URL(incoming.url).pathname;
        const dialect = WIRE_FORMATS.find((each) => each.path.test(path));
        const body = await incoming.json();
        const request = {
          ...dialect.readRequest(body, path),
          body,
          path,
          headers: Object.fromEntries(incoming.headers),
        };
        const reply = await planReply(script, { n: requests.push(request) - 1, request, signal: incoming.signal });
        const failure = reply.error && dialect.errorBody({ message: "It failed.", ...reply.error });
        if (failure && !reply.hasContent)
          return HttpResponse.json(failure, { status: reply.error.status, headers: reply.error.headers });
        const { content, closing } = dialect.frames(reply, request.model);
        return new HttpResponse([...content, ...(failure ? [dialect.frame(failure)] : closing)].join(""));
      }),
    );
    const providers = Object.fromEntries(PROTOCOLS.map(({ provider }) => [provider, adapterFor(provider)]));
    return { client: new Client({ providers }), requests };
  };
}
