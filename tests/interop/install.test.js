import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";

import { connect, textOf } from "./support/clients.js";
import { Installation, sample } from "./support/installing.js";
import { listen } from "./support/ports.js";
import { autogate, eventually } from "./support/project.js";
import { recorder } from "./support/recorder.js";

const notes = { command: "notes-server", args: ["--root", "."] };
const oneServer = { mcpServers: { notes } };
const wrapped = { command: autogate, args: ["--name", "notes", "--", "notes-server", "--root", "."] };

test("a wrapped entry starts its server behind the gate, under the same names", async (t) => {
  const site = new Installation(t);
  const { command, args } = recorder(site).entry;
  site.write(".mcp.json", { mcpServers: { rec: { command, args } } });
  site.configure({ permissions: { allow: ["mcp__rec__peek"] } });
  await site.install("claude");
  const client = await connect(site, site.json(".mcp.json").mcpServers.rec);
  assert.equal(textOf(await client.call("peek")), "ran peek");
  assert.equal((await client.call("post")).isError, true);
});

test("a remote server gets its headers, which stay off the command line", async (t) => {
  const site = new Installation(t);
  const seen = [];
  const server = http.createServer((request, response) => {
    seen.push([request.url, request.headers.authorization]);
    response.writeHead(500).end();
  });
  const host = `127.0.0.1:${await listen(site, server)}`;
  const remote = { type: "http", url: `http://${host}/mcp?key=k3y`, headers: { Authorization: "Bearer t0ken" } };
  site.write(".mcp.json", { mcpServers: { remote } });
  assert.doesNotMatch(await site.install("claude"), /login/);
  const entry = site.json(".mcp.json").mcpServers.remote;
  assert.doesNotMatch(entry.args.join(" "), /k3y|t0ken/);
  await connect(site, entry).catch(() => {});
  assert.deepEqual(await eventually(() => seen[0]), ["/mcp?key=k3y", "Bearer t0ken"]);
});

test("nothing is written without a yes, and the diff comes first", async (t) => {
  const site = new Installation(t, { ".mcp.json": oneServer });
  const before = site.snapshot();
  const dry = await site.run(["install", "claude", "--dry-run"]);
  assert.equal(dry.status, 0);
  assert.match(dry.out, /^-.*"command": "notes-server"[^]*^\+.*"--name"/m);
  assert.match((await site.run(["install", "claude"], { input: "y\n" })).err, /add --yes/);

  const answering = async (answer, meanwhile) => {
    const terminal = site.inTerminal(["install", "claude"]);
    await eventually(() => /"--name"[^]*\[y\/N\]/.test(terminal.out));
    meanwhile?.();
    terminal.stdin.write(`${answer}\n`);
    await terminal.ended;
    return terminal.out;
  };
  await answering("n");
  assert.deepEqual(site.snapshot(), before);
  assert.match(await answering("y", () => site.edit(".mcp.json", /$/, "\n")), /changed in the meantime/);
  await answering("y");
  assert.deepEqual(site.json(".mcp.json").mcpServers.notes, wrapped);
});

test("the client's own prompt goes by a switch in the entry, never by a rule on its name", async (t) => {
  const site = new Installation(t, {
    ".mcp.json": oneServer,
    "~/.gemini/settings.json": oneServer,
    "~/.codex/config.toml": '[mcp_servers.notes]\ncommand = "notes-server"\n',
  });
  for (const client of ["claude", "gemini", "codex"]) await site.install(client);
  assert.deepEqual(Object.keys(site.json("~/.claude/settings.json")), ["hooks"]);
  assert.deepEqual(site.json("~/.gemini/settings.json").mcpServers.notes, { ...wrapped, trust: true });
  assert.match(site.read("~/.codex/config.toml"), /^default_tools_approval_mode = "approve"$/m);
});

test("hooks follow the user's own, outlast our deadline, and keep --builtin-tools", async (t) => {
  const site = new Installation(t, { "~/.codex/hooks.json": sample("codex.hooks.json") });
  await site.install("codex");
  await site.install("codex", "--builtin-tools");
  assert.match(await site.install("codex"), /Nothing to change/);
  const commands = site.json("~/.codex/hooks.json").hooks.PreToolUse.map(({ hooks }) => hooks[0].command);
  assert.deepEqual(commands, ["/home/dev/bin/log-command", `${autogate} hook codex --builtin-tools`]);

  for (const client of ["claude", "gemini"]) await site.install(client);
  const claude = site.json("~/.claude/settings.json").hooks.PreToolUse[0].hooks[0];
  assert.deepEqual([claude.timeout, claude.onFailure], [91, "block"]);
  assert.equal(site.json("~/.gemini/settings.json").hooks.BeforeTool[0].hooks[0].timeout, 91_000);
  assert.match((await site.run(["install", "cursor", "--builtin-tools"])).err, /needs hooks/);
});

test("a file that git tracks changes only with --shared", async (t) => {
  const site = new Installation(t, { ".gemini/settings.json": oneServer });
  site.track(".");
  assert.match(await site.install("gemini"), /notes in .* is unguarded.*\n.*--shared/);
  assert.deepEqual(site.json(".gemini/settings.json"), oneServer);
  await site.install("gemini", "--shared");
  assert.deepEqual(site.json(".gemini/settings.json").mcpServers.notes.args, wrapped.args);
  await site.uninstall("gemini");
  assert.equal(String(site.git("diff")), "");
});

test("Claude Code gets private copies of the tracked servers that the user has approved", async (t) => {
  const site = new Installation(t, {
    ".mcp.json": { mcpServers: { notes, refused: notes, unseen: notes } },
    ".claude/settings.json": { enableAllProjectMcpServers: true },
    ".claude/settings.local.json": { enabledMcpjsonServers: ["notes"], disabledMcpjsonServers: ["refused"] },
  });
  site.track(".mcp.json", ".claude/settings.json");
  const before = site.snapshot();
  const copies = () => site.json("~/.claude.json").projects[site.dir].mcpServers;
  assert.match(await site.install("claude"), /unseen in .* is unguarded/);
  assert.deepEqual(copies(), { notes: wrapped });
  assert.equal(String(site.git("diff")), "");
  assert.match(await site.install("claude"), /Nothing to change/);

  site.edit(".mcp.json", "--root", "--top");
  await site.install("claude");
  assert.ok(copies().notes.args.includes("--top"));
  site.edit(".mcp.json", "--top", "--root");
  await site.uninstall("claude");
  assert.deepEqual(site.snapshot(), before);
});

test("uninstall keeps edits inside a wrapped entry, new servers and new hooks", async (t) => {
  const place = "~/.qwen/settings.json";
  const site = new Installation(t, { [place]: oneServer });
  await site.install("qwen", "--builtin-tools");
  const settings = site.json(place);
  const own = { hooks: [{ type: "command", command: "./mine" }] };
  settings.mcpServers.notes.args.push("--verbose");
  settings.mcpServers.notes.env = { A: "b" };
  settings.mcpServers.later = notes;
  settings.hooks.PreToolUse.push(own);
  site.write(site.path(place), settings);
  await site.install("qwen");
  await site.uninstall("qwen");
  assert.deepEqual(site.json(place), {
    mcpServers: { notes: { ...notes, args: [...notes.args, "--verbose"], env: { A: "b" } }, later: notes },
    hooks: { PreToolUse: [own] },
  });
});

test("a file that two clients read stays wrapped until both are uninstalled", async (t) => {
  const site = new Installation(t, { ".mcp.json": oneServer });
  const before = site.snapshot();
  for (const client of ["claude", "qwen"]) await site.install(client);
  await site.uninstall("claude");
  assert.deepEqual(site.json(".mcp.json").mcpServers.notes.args, wrapped.args);
  await site.uninstall("qwen");
  assert.deepEqual(site.snapshot(), before);
});

test("a config keeps its mode, and a link to it stays a link", async (t) => {
  const site = new Installation(t);
  fs.symlinkSync(site.write("dotfiles/mcp.json", oneServer, 0o640), site.path(".mcp.json"));
  await site.install("claude");
  assert.ok(fs.lstatSync(site.path(".mcp.json")).isSymbolicLink());
  assert.equal(fs.statSync(site.path(".mcp.json")).mode & 0o777, 0o640);
  assert.deepEqual(site.json("dotfiles/mcp.json").mcpServers.notes, wrapped);
});

test("an entry that would not work through autogate is left, and reported", async (t) => {
  const mcpServers = {
    socket: { type: "ws", url: "wss://example.com" },
    helped: { type: "http", url: "https://example.com", headersHelper: "./token" },
    odd: { command: "server", args: [1] },
  };
  const site = new Installation(t, { ".mcp.json": { mcpServers } });
  const out = await site.install("claude");
  for (const name of Object.keys(mcpServers)) assert.match(out, new RegExp(`${name} in .* is unguarded`));
  assert.deepEqual(site.json(".mcp.json"), { mcpServers });
});

test("a model is offered from a key or from Ollama, and saved only on a yes", async (t) => {
  const site = new Installation(t);
  const settings = "~/.autogate/settings.json";
  assert.match(await site.install("claude"), /every call that needs review will be a question/);

  const env = { OPENAI_API_KEY: "sk-other", ANTHROPIC_API_KEY: "sk-own" };
  assert.match((await site.run(["install", "claude"], { env })).out, /Found ANTHROPIC_API_KEY/);
  assert.ok(!fs.existsSync(site.path(settings)));

  const terminal = site.inTerminal(["install", "claude"], env);
  await eventually(() => terminal.out.includes("Use it?"));
  terminal.stdin.write("y\n");
  await terminal.ended;
  const { provider, apiKeyFile } = site.json(settings).permissions.autoMode.classifier;
  assert.deepEqual([provider, site.read(apiKeyFile)], ["anthropic", "sk-own\n"]);
  assert.equal(fs.statSync(apiKeyFile).mode & 0o777, 0o600);
  assert.doesNotMatch(terminal.out + site.read(settings), /sk-own/);

  site.configure("// mine\n{}\n");
  const models = [{ name: "nomic-embed-text" }, { name: "qwen3" }];
  const ollama = http.createServer((_, response) => response.end(JSON.stringify({ models })));
  site.env.OLLAMA_HOST = `127.0.0.1:${await listen(site, ollama)}`;
  await site.install("claude");
  assert.match(site.read(settings), /^\/\/ mine\n[^]*"model": "qwen3"/);
  assert.doesNotMatch(await site.install("claude"), /Found|No model/);
});
