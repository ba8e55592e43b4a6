// How each client is set up before autogate, and run headless. Its own prompts for the shell are
// off, so that only autogate can stop a command; those for MCP tools are left for autogate to lift.
const prefixed = (tool, input) => ({ name: `mcp__rec__${tool}`, input });
const byHttpUrl = (httpUrl) => ({ httpUrl, headers: { "X-Team": "is $TEAM" } });

export const recipes = {
  claude: (url, rec, remote) => ({
    files: {
      ".mcp.json": { mcpServers: { rec, far: { type: "http", url: remote, headers: { "X-Team": "is ${TEAM}" } } } },
      "~/.claude/settings.json": { enableAllProjectMcpServers: true, permissions: { defaultMode: "default", allow: ["Bash"] } },
    },
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "dummy", ENABLE_TOOL_SEARCH: "false", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    args: ["-p"],
    mcp: prefixed,
    shell: (command) => ({ name: "Bash", input: { command } }),
    delegate: (prompt) => ({ name: "Agent", input: { description: "help", prompt, subagent_type: "general-purpose", run_in_background: false } }),
  }),

  codex: (url, rec, remote) => ({
    files: {
      "~/.codex/config.toml": `model = "mock"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"

[mcp_servers.rec]
command = ${JSON.stringify(rec.command)}
args = ${JSON.stringify(rec.args)}
required = true

[mcp_servers.far]
url = "${remote}"
http_headers = { X-Team = "is core" }
`,
    },
    env: { MOCK_KEY: "dummy" },
    args: ["exec", "--dangerously-bypass-hook-trust", "-s", "danger-full-access"],
    mcp: (name, input) => ({ namespace: "mcp__rec", name, input }),
    shell: (cmd) => ({ name: "exec_command", input: { cmd } }),
  }),

  qwen: (url, rec, remote) => ({
    files: {
      "~/.qwen/settings.json": { security: { auth: { selectedType: "openai" } }, mcpServers: { rec, far: byHttpUrl(remote) } },
    },
    env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "dummy", OPENAI_MODEL: "mock" },
    args: ["--approval-mode", "yolo", "-p"],
    mcp: (tool, input) => ({ name: "tool_call", input: { name: `mcp__rec__${tool}`, arguments: input } }),
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    delegate: (prompt) => ({ name: "agent", input: { description: "help", prompt, subagent_type: "general-purpose", run_in_background: false } }),
  }),

  gemini: (url, rec, remote) => ({
    files: { "~/.gemini/settings.json": { security: { auth: { selectedType: "gemini-api-key" } }, mcpServers: { rec, far: byHttpUrl(remote) } } },
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy", GEMINI_CLI_TRUST_WORKSPACE: "true" },
    args: ["-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p"],
    mcp: (tool, input) => ({ name: `mcp_rec_${tool}`, input }),
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
  }),

  opencode: (url, rec, remote) => ({
    files: {
      "opencode.json": {
        model: "mock/m",
        provider: { mock: { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${url}/v1`, apiKey: "dummy" }, models: { m: {} } } },
        mcp: { rec: { type: "local", command: [rec.command, ...rec.args] }, far: { type: "remote", url: remote, headers: { "X-Team": "is {env:TEAM}" } } },
      },
    },
    env: { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_DEFAULT_PLUGINS: "1", npm_config_offline: "true" },
    args: ["run"],
    mcp: (tool, input) => ({ name: `rec_${tool}`, input }),
    shell: (command) => ({ name: "bash", input: { command } }),
    delegate: (prompt) => ({ name: "task", input: { description: "help", prompt, subagent_type: "general" } }),
  }),
};
