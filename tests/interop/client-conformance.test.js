// The conformance suite's client scenarios, against the gateway's upstream side.
import assert from "node:assert/strict";
import { test } from "node:test";

import { runConformance } from "./support/conformance.js";
import { autogate, Project, repository } from "./support/project.js";

// Extensions of OAuth that autogate does not have. No revision requires them.
const leftOut = [
  "auth/client-credentials-jwt",
  "auth/enterprise-managed-authorization",
  "auth/dpop",
  "auth/dpop-nonce",
  "auth/wif-jwt-bearer",
];

for (const [revision, count] of [["2025-11-25", 20], ["2026-07-28", 34]]) {
  test(`the client scenarios of ${revision} pass without a warning`, async (t) => {
    const command = `${process.execPath} ${repository}/tests/interop/support/conformance-client.js`;
    const args = ["client", "--command", command, "--requirements", revision, "--timeout", "120000", "--verbose"];
    const env = { AUTOGATE: autogate, SCENARIOS_LEFT_OUT: leftOut.join(" ") };
    const { status, out, err } = await runConformance(new Project(t), args, env);

    const marked = (mark) => [...out.matchAll(new RegExp(`^${mark} (\\S+): \\d+ passed`, "gm"))].map(([, name]) => name);
    assert.deepEqual(marked("✗").filter((name) => !leftOut.includes(name)), [], out + err);
    assert.equal(marked("✓").length, count, out + err);
    assert.equal(status, 0, out);
  });
}
