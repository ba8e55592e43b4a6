// The official SDK clients of both eras, connected to a gateway.
import * as stateless from "@modelcontextprotocol/client";
import { StdioClientTransport as StatelessStdio } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import { autogate } from "./project.js";

export const eras = ["session", "stateless"];
export const choose = (choice) => () => ({ action: "accept", content: { choice } });
export const textOf = (result) => result.content.map((part) => part.text).join("\n");

/**
 * Connects to `url`, or launches autogate with `args`. With `answer` the client has elicitation,
 * and its `questions` lists what it was asked. A launched gateway's stderr collects in `err`.
 */
export async function connect(project, options = {}) {
  const { era = "session", args = [], command = autogate, env, url, headers, answer } = options;
  const inSession = era === "session";
  const info = { name: "test-client", version: "1" };
  const capabilities = { ...(answer && { elicitation: { form: {} } }), ...options.capabilities };
  const client = inSession
    ? new Client(info, { capabilities })
    : new stateless.Client(info, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } });

  client.questions = [];
  if (answer) {
    client.setRequestHandler(inSession ? ElicitRequestSchema : "elicitation/create", ({ params }) => {
      client.questions.push(params);
      return answer(params);
    });
  }
  options.prepare?.(client);

  const Streamable = inSession ? StreamableHTTPClientTransport : stateless.StreamableHTTPClientTransport;
  const Http = url && new URL(url).pathname.startsWith("/sse") ? SSEClientTransport : Streamable;
  const Stdio = inSession ? StdioClientTransport : StatelessStdio;
  const transport = url
    ? new Http(new URL(url), { requestInit: { headers } })
    : new Stdio({ command, args, cwd: project.dir, env: { ...project.env, ...env }, stderr: "pipe" });
  client.err = "";
  transport.stderr?.on("data", (text) => (client.err += text));
  project.onEnd(() => client.close());
  await client.connect(transport);
  client.call = (name, args = {}, _meta) => client.callTool({ name, arguments: args, _meta });
  return client;
}
