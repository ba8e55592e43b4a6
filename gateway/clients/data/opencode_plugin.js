// @ts-check
// Written by `autogate install opencode`, which replaces it; `autogate uninstall opencode` removes it.
import { spawn } from "node:child_process";

const command = ["autogate", "hook", "opencode"];

/**
 * @typedef {{ id?: string, parentID?: string }} Session
 * @typedef {{ session: { get(request: { path: { id: string } }): Promise<{ data?: Session }> } }} Client
 * @typedef {{ sessionID: string }} Input
 */

/**
 * Resolves to why autogate objects, or to nothing if it does not.
 * @param {object} payload
 * @returns {Promise<string | undefined>}
 */
function objection(payload) {
  return new Promise((resolve) => {
    const hook = spawn(command[0], command.slice(1), { stdio: ["pipe", "ignore", "pipe"] });
    let reason = "";
    hook.stderr.setEncoding("utf8").on("data", (text) => (reason += text));
    hook.on("error", (error) => resolve(`autogate could not start: ${error.message}`));
    hook.on("close", (status) => resolve(status === 0 ? undefined : reason.trim() || "autogate failed"));
    hook.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}

/** @param {{ client?: Client, directory?: string }} context */
export const Autogate = async ({ client, directory } = {}) => {
  /** @type {Map<string, string>} */
  const roots = new Map();
  /** @type {{ mcp?: object } | undefined} */
  let settings;

  /**
   * The session that the person speaks in: a sub-agent has one of its own, below that.
   * @param {string} id
   * @returns {Promise<string | undefined>} Nothing if OpenCode does not say.
   */
  async function rootOf(id) {
    if (roots.has(id)) return roots.get(id);
    const session = (await client?.session.get({ path: { id } }))?.data;
    const root = session?.parentID ? await rootOf(session.parentID) : session?.id;
    if (root) roots.set(id, root);
    return root;
  }

  /** @type {(callback: string, input: Input, output: object) => Promise<string | undefined>} */
  async function report(callback, input, output) {
    const root = await rootOf(input.sessionID).catch(() => undefined);
    const servers = settings && Object.keys(settings.mcp ?? {});
    return objection({ callback, input, output, root, servers, cwd: directory });
  }

  return {
    /** @type {(config: { mcp?: object }) => Promise<void>} */
    config: async (config) => {
      settings = config;
    },
    /** @type {(input: Input, output: object) => Promise<void>} */
    "chat.message": async (input, output) => {
      await report("chat.message", input, output);
    },
    /** @type {(input: Input, output: object) => Promise<void>} */
    "tool.execute.before": async (input, output) => {
      const reason = await report("tool.execute.before", input, output);
      if (reason) throw new Error(reason);
    },
  };
};
