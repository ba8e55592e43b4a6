// A session-era client with no SDK in the way: quick to start, and it sees the very bytes.
import readline from "node:readline";

/**
 * Speaks to `child` on its stdio. `request` takes its parameters as a value or as JSON text, and
 * gives the whole response, with its text in `line`. `answer` handles the other side's requests.
 */
export function lineClient(child, { answer = () => ({}), capabilities = {} } = {}) {
  const awaited = new Map();
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  readline.createInterface({ input: child.stdout }).on("line", (line) => {
    const message = JSON.parse(line);
    if (!message.method) awaited.get(message.id)({ ...message, line });
    else if ("id" in message) send({ id: message.id, result: answer(message) });
  });

  function request(method, params = {}) {
    const id = awaited.size;
    const text = typeof params === "string" ? params : JSON.stringify(params);
    child.stdin.write(`{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${text}}\n`);
    return new Promise((resolve) => awaited.set(id, resolve));
  }

  async function initialize() {
    const clientInfo = { name: "line-client", version: "1" };
    const response = await request("initialize", { protocolVersion: "2025-11-25", capabilities, clientInfo });
    if (response.result) send({ method: "notifications/initialized" });
    return response;
  }

  return { request, initialize, call: (name, args = {}) => request("tools/call", { name, arguments: args }) };
}
