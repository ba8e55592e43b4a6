// The official tools against the gateway's client-facing side: the conformance suite and the Inspector.
import assert from "node:assert/strict";
import { test } from "node:test";

import { textOf } from "./support/clients.js";
import { runConformance } from "./support/conformance.js";
import { autogate, packageProgram, Project, repository } from "./support/project.js";
import { RawHttp } from "./support/raw.js";

function fixtureProject(t, era) {
  const args = [`${repository}/tests/interop/servers/conformance.js`, era];
  return new Project(t, {
    mcpServers: { fixture: { command: process.execPath, args } },
    tools: { approvalMode: "yolo" },
  });
}

for (const [revision, serverEra, scored, unscored] of [
  ["2025-11-25", "session", 30, ["server-session-lifecycle"]],
  ["2025-11-25", "stateless", 30, ["server-session-lifecycle"]],
  ["2026-07-28", "stateless", 37, ["http-header-validation", "http-custom-header-server-validation"]],
]) {
  test(`the ${scored} server scenarios of ${revision} pass, in front of a ${serverEra} server`, async (t) => {
    const project = fixtureProject(t, serverEra);
    const url = `${(await project.serve()).origin}/mcp`;
    // Some scenarios wait less than a second, which is too little to launch a server under load.
    await new RawHttp(url).sendStateless(1, "tools/list", {});

    const { status, out, err } = await runConformance(project, ["server", "--url", url, "--requirements", revision]);
    const passed = [...out.matchAll(/^✓ (\S+): \d+ passed/gm)].map(([, name]) => name);
    assert.equal(status, 0, out + err);
    assert.deepEqual(unscored.filter((name) => !passed.includes(name)), [], out);
    assert.ok(passed.length >= scored + unscored.length, out);
    // The suite is content with a refusal in place of some results.
    assert.ok(project.decisions().every(({ decision }) => decision === "allow"));
  });
}

for (const transport of ["stdio", "http", "sse"]) {
  test(`the Inspector lists and calls tools on ${transport}`, async (t) => {
    const project = fixtureProject(t, "session");
    // It finds its own manifest only if the directory above the current one has a manifest, too.
    project.write("../package.json", {});
    const path = transport === "sse" ? "/sse" : "/mcp";
    const target = transport === "stdio" ? autogate : (await project.serve()).origin + path;
    async function inspect(...args) {
      const child = project.start(packageProgram("mcp-inspector-cli"), ["--cli", target, "--transport", transport, "--method", ...args]);
      assert.equal(await child.ended, 0, child.err);
      return JSON.parse(child.out);
    }
    assert.equal((await inspect("tools/list")).tools[0].name, "test_simple_text");
    assert.match(textOf(await inspect("tools/call", "--tool-name", "test_simple_text")), /simple text/);
    assert.deepEqual(project.decisions().map(({ tool }) => tool), ["test_simple_text"]);
  });
}
