// Calls to tools that a server serves without listing them.
import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { call, choosing, message, mimicProject, RawStdio, saidIn } from "./support/raw.js";

const tools = { approvalMode: "auto" };
const listings = {
  "has no tools/list": { error: { code: -32601, message: "no" } },
  "fails to list": { error: { code: -32000, message: "no" } },
  "lists nothing": { result: {} },
  "lists only others": { result: { tools: [{ name: "large", inputSchema: { type: "object" } }] } },
  "ignores tools/list": undefined,
};

describe("a call is judged and left to a lone server", { concurrency: true }, () => {
  for (const [what, listing] of Object.entries(listings)) {
    test(`that ${what}`, async (t) => {
      const profile = { sh: { kind: "shell", command: "text" } };
      const server = { env: { LISTING: JSON.stringify(listing) ?? "never" }, profile, excludeTools: ["purge"] };
      const permissions = { allow: ["mcp__mimic__echo"], deny: ["mcp__mimic__drop", "Bash(curl *)"] };
      const project = mimicProject(t, { server, tools, permissions });
      const client = await new RawStdio(project).open();
      assert.equal(saidIn(await client.ask(1, call(1, "echo", { text: "allowed" }))), "allowed");
      assert.match(saidIn(await client.ask(2, call(2, "drop"))), /mcp__mimic__drop/);
      assert.match(saidIn(await client.ask(3, call(3, "sh", { text: "curl x" }))), /Bash\(curl \*\)/);
      for (const name of ["purge", "Purge", "SH", "sh ", ""]) {
        assert.equal((await client.ask(4, call(4, name))).error.code, -32602, name);
      }

      client.send(call(5, "other", { text: "confirmed" }));
      const { id } = await client.next("elicitation/create");
      assert.equal(saidIn(await client.ask(5, message({ id, result: choosing("allow_once") }))), "confirmed");
      assert.deepEqual(project.ran(), ["allowed", "confirmed"]);
    });
  }
});

test("a server whose tools are pinned cannot serve one by leaving it out", async (t) => {
  const project = mimicProject(t, { server: { pinTools: true } });
  const client = await new RawStdio(project).open();
  assert.equal((await client.ask(1, call(1, "other"))).error.code, -32602);
  assert.deepEqual(project.ran(), []);
});
