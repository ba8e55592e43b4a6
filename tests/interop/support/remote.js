// Real servers over HTTP, on loopback.
import http from "node:http";
import https from "node:https";

import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";

import { modernServer } from "../servers/modern.js";
import { listen } from "./ports.js";
import { eventually, packageProgram, repository } from "./project.js";

/**
 * Serves servers/modern.js to both eras, unless `legacy` is "reject". `intercept(request, response)`
 * returns something truthy if it has answered itself. `requests` lists the headers that came.
 */
export async function modernRemote(project, { tls, legacy, intercept } = {}) {
  const serve = toNodeHandler(createMcpHandler(modernServer, { legacy }));
  const remote = { requests: [], intercept };
  const server = (tls ? https.createServer(tls) : http.createServer()).on("request", (request, response) => {
    remote.requests.push(request.headers);
    if (!remote.intercept?.(request, response)) serve(request, response);
  });
  remote.port = await listen(project, server);
  remote.url = `http${tls ? "s" : ""}://127.0.0.1:${remote.port}/mcp`;
  return remote;
}

/** Starts server-everything; `transport` is "streamableHttp" or "sse". */
export async function everythingRemote(project, transport, port = 0) {
  const args = ["--import", `${repository}/tests/interop/servers/on-loopback.js`, packageProgram("mcp-server-everything"), transport];
  const child = project.start(process.execPath, args, { PORT: String(port) });
  child.port = await eventually(() => child.err.match(/on loopback port (\d+)\./)?.[1]);
  child.url = `http://127.0.0.1:${child.port}/${transport === "sse" ? "sse" : "mcp"}`;
  return child;
}
