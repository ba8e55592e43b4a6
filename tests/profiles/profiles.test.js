import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";

import { connect } from "../interop/support/clients.js";
import { packageProgram, Project, repository } from "../interop/support/project.js";

const program = (name) => `${repository}/tests/profiles/node_modules/.bin/${name}`;
const servers = {
  filesystem: [packageProgram("mcp-server-filesystem"), "."],
  memory: [program("mcp-server-memory")],
  "sequential-thinking": [program("mcp-server-sequential-thinking")],
  postgres: [program("mcp-server-postgres"), "postgresql://localhost/unused"],
  github: [program("mcp-server-github")],
  playwright: [program("playwright-mcp"), "--caps", "testing,devtools"],
  "desktop-commander": [program("desktop-commander")],
};
// Their profiles leave out a required argument on purpose: a process may not be a shell, and a
// browser renders a PDF's content, with whatever that links to.
const neverFast = ["interact_with_process", "write_pdf"];

for (const [name, [command, ...args]] of Object.entries(servers)) {
  test(`the ${name} profile attaches to its server and fits its tools`, async (t) => {
    const profile = JSON.parse(fs.readFileSync(`${repository}/config/data/profiles/${name}.json`, "utf8"));
    const project = new Project(t, { mcpServers: { s: { command, args } } });
    const { tools } = await (await connect(project)).listTools();
    const profiled = tools.filter((tool) => tool.name in profile.tools);
    // The GitHub profile also describes GitHub's own server, which npm does not have.
    if (name !== "github") assert.equal(profiled.length, Object.keys(profile.tools).length);

    const calls = profiled.map((tool) => {
      const { paths = [], command: line, statement } = profile.tools[tool.name];
      const given = paths.map((key) => [key, `${project.dir}/${key}`]);
      if (line) given.push([line, "pwd"]);
      if (statement) given.push([statement, "SELECT 1"]);
      return { server: "s", tool: tool.name, arguments: Object.fromEntries(given) };
    });
    const input = JSON.stringify(calls);
    const { out, err } = await project.run(["explain", "--connect", "--json", "--file", "-"], { input });
    assert.notEqual(out, "", err);
    for (const { tool, kind, verdict, reason } of out.trimEnd().split("\n").map(JSON.parse)) {
      assert.equal(kind, profile.tools[tool].kind, tool);
      const mayBeFast = !["opaque", "fetch"].includes(kind) && !neverFast.includes(tool);
      assert.equal(verdict === "run", mayBeFast, `${tool}: ${reason}`);
    }
  });
}
