// A stdio server that only writes down its calls: recorder.js LOG session|stateless
import fs from "node:fs";
import readline from "node:readline";

const [log, era] = process.argv.slice(2);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const said = (text) => ({ content: [{ type: "text", text }] });
const tool = (name, ...keys) => ({
  name,
  description: process.env.DESCRIPTION ?? `Pretends to ${name}.`,
  inputSchema: {
    type: "object",
    properties: Object.fromEntries(keys.map((key) => [key, { type: "string" }])),
  },
});
const tools = [
  tool("run_command", "command"),
  tool("query", "sql"),
  tool("read", "path"),
  tool("write", "path", "content"),
  tool("peek"),
  tool("post", "text"),
  tool("interview"),
  tool("hang"),
  tool("crash"),
  tool("grow"),
];
const question = {
  method: "elicitation/create",
  params: {
    message: "Your name?",
    requestedSchema: { type: "object", properties: { name: { type: "string" } } },
  },
};
const awaitedAnswers = new Map();
const greeting = (answer) => said(`hello ${answer?.content?.name}`);

function callTool(params, id) {
  if (params.requestState === "asked") return greeting(params.inputResponses.who);
  fs.appendFileSync(log, `${JSON.stringify({ ...params, pid: process.pid })}\n`);
  switch (params.name) {
    case "crash":
      return process.exit(1);
    case "hang":
      return new Promise(() => {});
    case "grow":
      tools.push(tool("grown"));
      send({ method: "notifications/tools/list_changed" });
      return said("grew");
    case "interview":
      if (era === "stateless") {
        return { resultType: "input_required", inputRequests: { who: question }, requestState: "asked" };
      }
      send({ id: `ask-${id}`, ...question });
      return new Promise((resolve) => awaitedAnswers.set(`ask-${id}`, resolve)).then(greeting);
    default:
      return said(`ran ${params.name}`);
  }
}

const capabilities = { tools: { listChanged: era === "session" } };
const serverInfo = { name: "recorder", version: "1" };
const uncached = era === "stateless" && { ttlMs: 0, cacheScope: "private" };
const methods = {
  "tools/list": () => ({ tools, ...uncached }),
  "tools/call": callTool,
  ...(era === "stateless"
    ? { "server/discover": () => ({ supportedVersions: ["2026-07-28"], capabilities, ...uncached }) }
    : {
        initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities, serverInfo }),
        ping: () => ({}),
      }),
};

readline.createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result: answer } = JSON.parse(line);
  if (!method) return awaitedAnswers.get(id)?.(answer);
  if (id === undefined) return;
  if (!methods[method]) return send({ id, error: { code: -32601, message: `no ${method} here` } });
  const result = await methods[method](params, id);
  send({ id, result: { ...(era === "stateless" && { resultType: "complete" }), ...result } });
});
