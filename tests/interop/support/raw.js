// Clients that send exactly the bytes they are given, and servers/mimic.js to answer them.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import readline from "node:readline";
import { text as readText } from "node:stream/consumers";

import { autogate, eventually, jsonLines, Project, repository } from "./project.js";

export const message = (fields) => JSON.stringify({ jsonrpc: "2.0", ...fields });
export const call = (id, name, args = {}, more = {}) =>
  message({ id, method: "tools/call", params: { name, arguments: args, ...more } });
export const saidIn = (response) => response.result?.content?.[0].text ?? response.line;
export const choosing = (choice) => ({ action: "accept", content: { choice } });

const forms = { elicitation: {} };
export const opening = (protocolVersion = "2025-11-25", capabilities = forms) =>
  message({ id: "open", method: "initialize", params: { protocolVersion, capabilities, clientInfo: { name: "raw", version: "1" } } });
export const statelessMeta = (capabilities = forms) => ({
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": capabilities,
});

/**
 * The server is `mimic`, and every call runs unless `settings` have a rule for it. `got(method)`
 * lists what the server has been sent; with `logs: false` it keeps no such list.
 */
export function mimicProject(t, { server, logs = true, ...settings } = {}) {
  const project = new Project(t);
  const log = `${project.root}/mimic.log`;
  const args = [`${repository}/tests/interop/servers/mimic.js`, ...(logs ? [log] : [])];
  const mcpServers = { mimic: { command: process.execPath, args, ...server } };
  project.reconfigure = (others) => project.configure({ mcpServers, tools: { approvalMode: "yolo" }, ...others });
  project.reconfigure(settings);
  project.got = (method) => jsonLines(log).filter((it) => it.method === method);
  project.ran = () => project.got("tools/call").map(({ params }) => params.arguments?.text ?? params.name);
  return project;
}

/** What a client has been sent: each message, with its text in `line`. */
class Inbox {
  unread = [];
  #arrived = () => {};

  add(line) {
    this.unread.push(Object.assign(JSON.parse(line), { line }));
    this.#arrived();
  }

  /** Removes and gives the first message that `wanted` holds for, once there is one. */
  async take(wanted) {
    for (;;) {
      const at = this.unread.findIndex(wanted);
      if (at >= 0) return this.unread.splice(at, 1)[0];
      await this.#arrival(wanted);
    }
  }

  #arrival(wanted) {
    return new Promise((resolve, reject) => {
      const seen = () => this.unread.slice(0, 5).map(({ line }) => line.slice(0, 300));
      const giveUp = () => reject(new Error(`no ${wanted} in [${seen()}]\n${this.child?.err}`));
      const timer = setTimeout(giveUp, 60_000);
      const others = this.#arrived;
      this.#arrived = () => {
        this.#arrived = () => {};
        clearTimeout(timer);
        others();
        resolve();
      };
    });
  }

  reply = (id) => this.take((it) => it.id === id && !it.method);
  next = (method) => this.take((it) => it.method === method);

  /** Sends `text` and waits for the response with this id. */
  ask(id, text) {
    this.send(text);
    return this.reply(id);
  }

  async open(...handshake) {
    this.opened = await this.ask("open", opening(...handshake));
    await this.send(message({ method: "notifications/initialized" }));
    return this;
  }
}

export class RawStdio extends Inbox {
  constructor(project, command = autogate, args = []) {
    super();
    this.child = project.start(command, args);
    this.child.stdout.removeAllListeners("data");
    readline.createInterface({ input: this.child.stdout }).on("line", (line) => this.add(line));
  }

  send(text) {
    this.child.stdin.write(text);
    this.child.stdin.write("\n");
  }
}

const mcpHeaders = { "content-type": "application/json", accept: "application/json, text/event-stream" };

/** Resolves with the response's head. Headers whose value is null are left out. */
export function httpRequest(url, { body, headers, ...options } = {}) {
  const sent = Object.fromEntries(Object.entries({ ...mcpHeaders, ...headers }).filter(([, value]) => value !== null));
  return new Promise((resolve, reject) => {
    const method = body === undefined ? "GET" : "POST";
    (url.startsWith("https:") ? https : http).request(url, { method, headers: sent, ...options }, resolve).on("error", reject).end(body);
  });
}

export class RawHttp extends Inbox {
  constructor(url, options = {}) {
    super();
    this.url = url;
    this.options = options;
    this.headers = { ...options.headers };
  }

  /** Gives the response, whose messages go to the inbox; its `ended` is a promise. */
  async request(options) {
    const response = await httpRequest(this.url, { ...this.options, ...options, headers: { ...this.headers, ...options.headers } });
    this.headers["mcp-session-id"] ??= response.headers["mcp-session-id"] ?? null;
    response.ended = this.#collect(response).catch(() => {});
    return response;
  }

  async #collect(response) {
    if (response.headers["content-type"] !== "text/event-stream") {
      const body = await readText(response);
      if (body) this.add(body);
      return;
    }
    for await (const line of readline.createInterface({ input: response })) {
      if (line.startsWith("data: {") || line.startsWith("data: [")) this.add(line.slice(6));
    }
  }

  send(body, options) {
    const response = this.request({ body, ...options });
    response.catch(() => {});
    return response;
  }

  /** Sends a request of the stateless era, with the headers that it needs. */
  sendStateless(id, method, params, options = {}) {
    const headers = { "mcp-protocol-version": "2026-07-28", "mcp-method": method, "mcp-name": params.name ?? null };
    const body = message({ id, method, params: { ...params, _meta: { ...statelessMeta(), ...params._meta } } });
    return this.send(body, { ...options, headers: { ...headers, ...options.headers } });
  }
}

/** Each starts a gateway, which is the `child` of the client that it gives. */
export const transports = {
  stdio: async (project) => new RawStdio(project),
  async http(project, options) {
    const child = await project.serve();
    return Object.assign(new RawHttp(`${child.origin}/mcp`, options), { child });
  },
};

/** A TCP connection to `origin`; what it receives collects in `text`. */
export async function rawSocket(project, origin, options) {
  const { hostname, port } = new URL(origin);
  const socket = net.connect({ host: hostname, port, noDelay: true, ...options }).on("error", () => {});
  project.onEnd(() => socket.destroy());
  await once(socket, "connect");
  socket.text = "";
  socket.on("data", (bytes) => (socket.text += bytes));
  socket.receives = (pattern) => eventually(() => pattern.test(socket.text), `${pattern}`);
  return socket;
}

export function postHead(headers) {
  const lines = Object.entries({ host: "localhost", ...mcpHeaders, ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  return `POST /mcp HTTP/1.1\r\n${lines.join("")}\r\n`;
}
