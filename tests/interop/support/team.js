// `autogate serve` with API keys, before a remote server that writes down its calls.
import http from "node:http";
import { json } from "node:stream/consumers";

import { connect } from "./clients.js";
import { scriptedModel } from "./model.js";
import { listen } from "./ports.js";
import { eventually, Project } from "./project.js";

export const keyOf = (name) => `key-of-${name}-5f1c9a7e`;
export const bearer = (token) => ({ authorization: `Bearer ${token}` });
export const apiKeys = (people) =>
  Object.entries(people).map(([name, groups]) => ({ name, key: keyOf(name), groups }));

/** Its `calls` have their `headers` too. A call is answered once `hold(call)` has settled. */
export async function remoteRecorder(project) {
  const remote = { calls: [], hold() {}, texts: () => remote.calls.map((call) => call.arguments.text) };
  const inputSchema = { type: "object", properties: { text: { type: "string" } } };
  const names = ["peek", "post", "deploy", "migrate", "drop"];
  const serverInfo = { name: "remote", version: "1" };
  const methods = {
    initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo }),
    "tools/list": () => ({ tools: names.map((name) => ({ name, inputSchema })) }),
    async "tools/call"(params, headers) {
      remote.calls.push({ ...params, headers });
      await remote.hold(params);
      return { content: [{ type: "text", text: `ran ${params.name}` }] };
    },
  };
  const server = http.createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = await json(request).catch(() => ({}));
    if (id === undefined) return response.writeHead(202).end();
    const result = await methods[method]?.(params, request.headers);
    const reply = result ? { result } : { error: { code: -32601, message: `no ${method} here` } };
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  });
  server.keepAliveTimeout = 0;
  const port = await listen(project, server);
  remote.entry = { url: `http://127.0.0.1:${port}/mcp`, profile: { peek: { kind: "safe" } } };
  return remote;
}

/** One request with a person's key. `body` makes it a POST. */
export async function request(origin, person, path, body, headers) {
  const response = await fetch(origin + path, {
    method: body ? "POST" : "GET",
    headers: { ...(person && bearer(keyOf(person))), "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = response.headers.get("content-type")?.includes("json");
  return { status: response.status, text, json: isJson && JSON.parse(text) };
}

/**
 * The settings of a team, not yet served. The server is `rec`: `peek` is safe, `deploy` asks,
 * `migrate` needs an approver, `drop` is denied, and the model blocks a `post` that says "wicked"
 * and allows a "gentle" one. `lead` approves. `configure(changes)` writes the settings, with other
 * top-level keys.
 */
export async function teamProject(t) {
  const project = new Project(t);
  const remote = await remoteRecorder(project);
  // The call under review comes after the earlier ones.
  const judge = ({ text }) => (text.match(/wicked|gentle/g)?.at(-1) === "wicked" ? "block" : "allow");
  const model = await scriptedModel(project, judge);
  const settings = {
    mcpServers: { rec: remote.entry },
    permissions: { ask: ["mcp__rec__deploy"], deny: ["mcp__rec__drop"], autoMode: model.settings },
    approvals: { approverOnly: ["mcp__rec__migrate"] },
    auth: { apiKeys: apiKeys({ ada: [], bo: [], lead: ["leads"] }), approvers: ["leads"] },
  };
  const configure = (changes) => project.configure({ ...settings, ...changes });
  const connectAs = (person, origin, options) =>
    connect(project, { url: `${origin}/mcp`, headers: bearer(keyOf(person)), ...options });
  return { project, remote, model, settings, configure, connectAs };
}

/** The same, served. `changes` may be a function of the team. `as(person)` connects a client. */
export async function servedTeam(t, changes) {
  const team = await teamProject(t);
  team.changes = typeof changes === "function" ? await changes(team) : changes;
  team.configure(team.changes);
  const gateway = await team.project.serve();
  const { origin } = gateway;
  return { ...team, gateway, origin, as: (person, options) => team.connectAs(person, origin, options) };
}

/** Does `change`, and waits until the gateway has taken or turned down the settings. */
export async function reloaded(gateway, change) {
  const seen = gateway.err.length;
  change();
  return eventually(() => gateway.err.slice(seen).match(/settings (not )?reloaded.*/)?.[0]);
}
