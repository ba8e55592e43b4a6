// The client that the conformance suite starts: conformance-client.js URL
// It only says what to do, as an agent and its user would; autogate does all the talking.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import readline from "node:readline";

import { lineClient } from "./line-client.js";

const { AUTOGATE, HOME, SCENARIOS_LEFT_OUT } = process.env;
const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
if (SCENARIOS_LEFT_OUT.split(" ").includes(scenario)) process.exit(1);

const home = fs.mkdtempSync(`${HOME}/scenario-`);
const server = {
  url: process.argv[2],
  era: process.env.MCP_CONFORMANCE_PROTOCOL_VERSION === "2026-07-28" ? "stateless" : "session",
  oauth: {
    clientId: scenario === "auth/basic-cimd" ? "https://conformance-test.local/client-metadata.json" : context.client_id,
    clientSecret: context.client_secret,
    clientCredentials: scenario.includes("client-credentials"),
  },
};
fs.writeFileSync(`${home}/settings.json`, JSON.stringify({ mcpServers: { suite: server }, tools: { approvalMode: "yolo" } }));
const start = (args) =>
  spawn(AUTOGATE, args, { env: { ...process.env, AUTOGATE_HOME: home }, stdio: ["pipe", "pipe", "inherit"] });

/** Runs the login that an error suggests, and plays the browser. */
async function followAdvice({ message }) {
  const advice = message.match(/`autogate (login [^`]*)`/)?.[1];
  if (!advice) return false;
  const login = start([...advice.split(" "), "--no-browser"]);
  readline.createInterface({ input: login.stdout }).on("line", (line) => {
    if (line.trim().startsWith("http")) fetch(line.trim());
  });
  return (await once(login, "close"))[0] === 0;
}

function acceptDefaults({ params }) {
  const fields = Object.entries(params.requestedSchema.properties);
  return { action: "accept", content: Object.fromEntries(fields.map(([key, field]) => [key, field.default ?? true])) };
}

const gateway = start([]);
const client = lineClient(gateway, { answer: acceptDefaults, capabilities: { elicitation: { form: {} }, roots: {}, sampling: {} } });

let loginsLeft = 3;
async function resultOf(attempt) {
  const { result, error } = await attempt();
  if (!error) return result;
  if (loginsLeft-- > 0 && (await followAdvice(error))) return resultOf(attempt);
  throw new Error(error.message);
}
const ask = (method, params) => resultOf(() => client.request(method, params));

function callsFor(tools) {
  if (context.toolCalls) return context.toolCalls;
  if (scenario === "json-schema-2020-12-preservation") {
    return [{ name: tools[1].name, arguments: { schema: tools[0].inputSchema } }];
  }
  return tools.map(({ name }) => ({ name, arguments: name === "add_numbers" ? { a: 1, b: 2 } : {} }));
}

try {
  const { capabilities } = await resultOf(client.initialize);
  const { tools = [] } = await ask("tools/list");
  if (scenario !== "json-schema-ref-no-deref") {
    await Promise.all(callsFor(tools).map((call) => ask("tools/call", call)));
  }
  if (scenario === "http-standard-headers" && capabilities.resources) {
    for (const { uri } of (await ask("resources/list")).resources) await ask("resources/read", { uri });
    for (const { name } of (await ask("prompts/list")).prompts) await ask("prompts/get", { name });
  }
} finally {
  gateway.stdin.end();
  await once(gateway, "close");
}
