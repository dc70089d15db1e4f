// A proxy before a test's server, which misbehaves as the test says.
import { once } from "node:events";
import { createServer, request } from "node:http";

/**
 * Forwards to `target` until the test `t` ends. Setting `intercept` to an async function of
 * ({ path, headers, body }) lets that delay a request, answer it by giving [status, headers], or
 * have its answer lost by giving "lose".
 */
export async function startRelay(t, target) {
  const relay = { intercept: () => {} };
  const server = createServer(async (asked, answer) => {
    const { url: path, method, headers } = asked;
    const chunks = await asked.toArray().catch(() => null);
    if (!chunks) return;
    const body = Buffer.concat(chunks);
    const verdict = await relay.intercept({ path, headers, body });
    if (Array.isArray(verdict)) {
      answer.writeHead(...verdict).end("<html>A proxy's own page</html>");
      return;
    }
    const sent = request(target, { path, method, headers, agent: false }, (response) => {
      if (verdict === "lose") answer.destroy();
      else response.pipe(answer.writeHead(response.statusCode, response.headers));
    });
    answer.on("close", () => sent.destroy());
    sent.on("error", () => answer.destroy()).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  relay.url = `http://127.0.0.1:${server.address().port}`;
  return relay;
}
