// Each pairing of eras over HTTP, with a server that asks for a form, a sample and the roots.
import assert from "node:assert/strict";
import { test } from "node:test";

import { CreateMessageRequestSchema, ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import { choose, connect, eras, textOf } from "./support/clients.js";
import { eventually, packageProgram, Project, repository } from "./support/project.js";

const asking = "test_input_required_result_multiple_inputs";

for (const era of eras) {
  for (const serverEra of eras) {
    test(`a ${era} client and a ${serverEra} server: an allow, a block, and one confirmation for three questions`, async (t) => {
      const args = [`${repository}/tests/interop/servers/conformance.js`, serverEra];
      const project = new Project(t, {
        mcpServers: { it: { command: process.execPath, args } },
        permissions: { allow: ["mcp__it__test_simple_text"], ask: [`mcp__it__${asking}`], deny: ["mcp__it__test_sampling"] },
      });
      const [sampling, roots] =
        era === "session" ? [CreateMessageRequestSchema, ListRootsRequestSchema] : ["sampling/createMessage", "roots/list"];
      const client = await connect(project, {
        era,
        url: `${(await project.serve()).origin}/mcp`,
        capabilities: { sampling: {}, roots: {} },
        answer: ({ requestedSchema }) =>
          requestedSchema.properties.choice ? choose("allow_once")() : { action: "accept", content: { name: "Ada" } },
        prepare(it) {
          it.setRequestHandler(sampling, () => ({ role: "assistant", model: "m", content: { type: "text", text: "Ahoy" } }));
          it.setRequestHandler(roots, () => ({ roots: [{ uri: "file:///harbour" }] }));
        },
      });

      assert.match(textOf(await client.call("test_simple_text")), /simple text/);
      assert.equal((await client.call("test_sampling", { prompt: "a" })).isError, true);
      assert.match(textOf(await client.call(asking)), /Ada.*Ahoy.*harbour/);
      assert.deepEqual(client.questions.map(({ message }) => message.split(":")[0]), ["autogate", 'The server "it" asks']);
      assert.deepEqual(project.decisions().map(({ decision }) => decision), ["allow", "refuse", "allow"]);
    });
  }
}

test("a server that asks for the roots at its start gets a stateless client's with the first call", async (t) => {
  const project = new Project(t);
  project.configure({
    mcpServers: { fs: { command: packageProgram("mcp-server-filesystem"), args: [project.dir] } },
    tools: { approvalMode: "yolo" },
  });
  const prepare = (it) => it.setRequestHandler("roots/list", () => ({ roots: [{ uri: `file://${project.root}` }] }));
  const client = await connect(project, { era: "stateless", capabilities: { roots: {} }, prepare });
  await eventually(async () => textOf(await client.call("list_allowed_directories")).endsWith(project.root));
});
