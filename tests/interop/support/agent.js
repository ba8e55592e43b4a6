// This process as a coding agent: it fires hooks and calls gateways in each client's own shapes.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { connect } from "./clients.js";
import { scriptedModel } from "./model.js";
import { Project } from "./project.js";
import { recorder } from "./recorder.js";

const common = { prompt: "UserPromptSubmit", tool: "PreToolUse", mcp: (s, t) => `mcp__${s}__${t}`, path: "file_path" };
export const dialects = {
  claude: { ...common, shell: "Bash", write: "Write" },
  codex: { ...common, shell: "Bash" },
  qwen: { ...common, shell: "run_shell_command", write: "write_file" },
  gemini: { ...common, prompt: "BeforeAgent", tool: "BeforeTool", mcp: (s, t) => `mcp_${s}_${t}`, shell: "run_shell_command", write: "write_file" },
  opencode: { mcp: (s, t) => `${s}_${t}`, path: "filePath", shell: "bash", write: "write" },
};

/** What that client makes of a hook's answer. Any other shape would let the call run, so it fails. */
function stanceOf(client, { status, out, err }) {
  if (status === 2 && err.trim() && !out) return { decision: "deny", reason: err };
  assert.equal(status, 0, err);
  if (!out) return { decision: "none" };
  assert.notEqual(client, "opencode");
  const answer = JSON.parse(out);
  if (client === "gemini") {
    assert.deepEqual(answer, { decision: "deny", reason: answer.reason });
    return answer;
  }
  const { permissionDecision, permissionDecisionReason } = answer.hookSpecificOutput;
  const hookSpecificOutput = { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason };
  assert.deepEqual(answer, { hookSpecificOutput });
  assert.ok(["deny", { claude: "allow", qwen: "ask" }[client]].includes(permissionDecision));
  return { decision: permissionDecision, reason: permissionDecisionReason };
}

export class Agent {
  session = randomUUID();
  gateways = {};

  constructor(project, client, { builtinTools = false } = {}) {
    Object.assign(this, { project, client, dialect: dialects[client] });
    this.args = ["hook", client, ...(builtinTools ? ["--builtin-tools"] : [])];
    this.transcript = `${project.root}/${this.session}.jsonl`;
  }

  payload(event, fields) {
    const { session: session_id, transcript: transcript_path } = this;
    return { session_id, transcript_path, cwd: this.project.dir, hook_event_name: event, ...fields };
  }

  #callback(callback, input, output, more) {
    const sessionID = more?.sessionID ?? this.session;
    return { callback, input: { sessionID, ...input }, output, root: this.session, cwd: this.project.dir, ...more };
  }

  fire(payload) {
    return this.project.run(this.args, { input: JSON.stringify(payload) });
  }

  /** A client shows a prompt hook's output to its model, so there must be none. */
  async tell(payload) {
    assert.deepEqual(await this.fire(payload), { status: 0, out: "", err: "" });
  }

  async clear() {
    this.session = randomUUID();
    if (this.client !== "opencode") await this.tell(this.payload("SessionStart", { source: "clear" }));
  }

  prompt(text, more) {
    if (this.client === "opencode") {
      return this.tell(this.#callback("chat.message", {}, { parts: [{ type: "text", text }, ...(more?.parts ?? [])] }, more));
    }
    const typed = this.client === "qwen" && { submitted_prompt: text };
    return this.tell(this.payload(this.dialect.prompt, { prompt: text, prompt_id: randomUUID(), ...typed, ...more }));
  }

  toolPayload(tool, input, more) {
    return this.client === "opencode"
      ? this.#callback("tool.execute.before", { tool, callID: randomUUID() }, { args: input }, more)
      : this.payload(this.dialect.tool, { tool_name: tool, tool_input: input, tool_use_id: randomUUID(), ...more });
  }

  async before(tool, input, more) {
    return stanceOf(this.client, await this.fire(this.toolPayload(tool, input, more)));
  }

  shell(command, more) {
    return this.before(this.dialect.shell, { command }, more);
  }

  /** Starts the wrapped server `name`, as after `autogate install`. */
  async attach(name) {
    const { command, args } = recorder(this.project, { name }).entry;
    this.gateways[name] = await connect(this.project, { args: ["--name", name, "--", command, ...args] });
    await this.gateways[name].listTools();
  }

  beforeCall(server, tool, input, more) {
    const origin = {
      claude: { mcp_server: { name: server, source: "project" } },
      gemini: { mcp_context: { server_name: server, tool_name: tool } },
    };
    return this.before(this.dialect.mcp(server, tool), input, { ...origin[this.client], ...more });
  }

  /** The hook, and unless that blocks, the gateway. A person says yes to a hook's question. */
  async call(server, tool, input = {}, more = {}) {
    const id = randomUUID();
    const stance = await this.beforeCall(server, tool, input, { tool_use_id: id, ...more });
    if (stance.decision === "deny") return { ...stance, ran: false };
    const meta = { claude: { "claudecode/toolUseId": id }, codex: { sessionId: this.session, callId: id } };
    const result = await this.gateways[server].call(tool, input, meta[this.client]);
    return { ...stance, ran: !result.isError, reason: result.content[0].text };
  }
}

/** An agent in a new project with a scripted model; `seen` gives what that was last sent. */
export async function hooked(t, client, { servers = [], permissions, settings, ...options } = {}) {
  const project = new Project(t);
  const model = await scriptedModel(project);
  const { profile } = recorder(project).entry;
  const mcpServers = Object.fromEntries(servers.map((name) => [name, { profile }]));
  project.configure({ mcpServers, permissions: { ...permissions, autoMode: model.settings }, ...settings });
  const agent = new Agent(project, client, options);
  await Promise.all(servers.map((name) => agent.attach(name)));
  return { project, model, agent, seen: () => model.requests.at(-1).text };
}
