// One recording server behind a gateway on stdio, with a scripted model.
import { connect } from "./clients.js";
import { scriptedModel } from "./model.js";
import { Project } from "./project.js";
import { recorder } from "./recorder.js";

/**
 * Without `judge` no classifier is configured. `server` adds to the server's entry, `autoMode` and
 * `permissions` to theirs, and `settings` to the top level; the rest goes to `connect`.
 */
export async function gated(t, options = {}) {
  const { judge, permissions, autoMode, settings, server, serverEra, ...connection } = options;
  const project = new Project(t);
  const rec = recorder(project, { era: serverEra });
  const model = await scriptedModel(project, judge);
  project.configure({
    mcpServers: { rec: { ...rec.entry, ...server } },
    permissions: { ...permissions, autoMode: { ...(judge && model.settings), ...autoMode } },
    ...(typeof settings === "function" ? settings(project) : settings),
  });
  const client = await connect(project, connection);
  const ran = () => rec.calls().map(({ name, arguments: args }) => Object.values(args)[0] ?? name);
  return { project, rec, model, client, ran, last: () => project.decisions().at(-1) };
}

/** Calls of the recording server's opaque tool, and of its shell. */
export const post = (client, text, meta) => client.call("post", { text }, meta);
export const shell = (client, command) => client.call("run_command", { command });

export async function pendingApprovals(project) {
  return JSON.parse((await project.run(["approvals", "--json"])).out).approvals;
}
