// Each fault at each phase of one call, which goes to the model, then to a person, then to the server.
import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";

import { childrenOf } from "../bench/support/usage.js";
import { scriptedModel } from "../interop/support/model.js";
import { eventually, isRunning } from "../interop/support/project.js";
import { call, choosing, message, mimicProject, RawStdio, saidIn, transports } from "../interop/support/raw.js";
import { setLimit } from "./support/footprint.js";

const gateways = {
  async stdio(project) {
    const client = await new RawStdio(project).open();
    const { child } = client;
    return { child, client, cut: () => [child.stdin, child.stdout].forEach((end) => end.destroy()) };
  },
  async http(project) {
    const agent = new http.Agent({ keepAlive: true });
    const client = await (await transports.http(project, { agent })).open();
    return { child: client.child, client, cut: () => agent.destroy() };
  },
};

const auditFile = (project) => `${project.home}/.autogate/audit.jsonl`;

/** Each returns whether the client can still get an answer. */
const faults = {
  "a killed server": ({ child }) => childrenOf(child.pid).every((pid) => process.kill(pid, "SIGKILL")),
  "a cut connection": ({ cut }) => void cut(),
  // The next record is cut off in its middle, and the store cannot be written at all.
  "a full disk": ({ child }, project) => Boolean(setLimit(child.pid, "fsize", fs.statSync(auditFile(project)).size + 20)),
  "kill -9": ({ child }) => void child.kill("SIGKILL"),
};

async function reviewedProject(t, classifier) {
  const project = mimicProject(t);
  const model = await scriptedModel(project, () => new Promise((resolve) => (model.answer = resolve)));
  project.reconfigure({
    tools: {},
    permissions: {
      allow: ["mcp__mimic__echo", "mcp__mimic__release"],
      autoMode: { classifier: { ...model.settings.classifier, ...classifier } },
    },
    serve: { drainSeconds: 0 },
  });
  return { project, model };
}

const works = async (client) => saidIn(await client.ask("probe", call("probe", "echo", { text: "works" }))) === "works";

function parsed(line) {
  try {
    return [JSON.parse(line)];
  } catch {
    return [];
  }
}

for (const [transport, start] of Object.entries(gateways)) {
  for (const [fault, inject] of Object.entries(faults)) {
    for (const phase of ["the review", "the question", "the execution"]) {
      test(`${transport}: ${fault} during ${phase}`, async (t) => {
        const { project, model } = await reviewedProject(t);
        const gateway = await start(project);
        const { client, child } = gateway;
        assert.ok(await works(client));
        const servers = childrenOf(child.pid);
        const runs = () => project.ran().filter((text) => text === "victim").length;
        const question = () => client.unread.find(({ method }) => method === "elicitation/create");
        const answered = () => client.unread.some(({ id }) => id === "victim");

        client.send(call("victim", "hold", { text: "victim" }));
        let connected = true;
        for (const [name, reached, pass] of [
          ["the review", () => model.answer, () => model.answer("error")],
          ["the question", question, () => client.send(message({ id: question().id, result: choosing("allow_once") }))],
          ["the execution", runs, () => client.send(call("go", "release"))],
        ]) {
          await eventually(() => reached() || answered());
          if (answered()) break;
          if (name === phase) connected = inject(gateway, project);
          if (name === "the execution" && fault === "a full disk") setLimit(child.pid, "fsize", "unlimited");
          pass();
          if (!connected) break;
        }

        if (connected) {
          await client.reply("victim");
          setLimit(child.pid, "fsize", "unlimited");
          await eventually(() => works(client));
        } else if (fault === "kill -9" || transport === "stdio") {
          await eventually(() => ![child.pid, ...servers].some(isRunning));
        }
        assert.ok(await works((await start(project)).client));
        assert.equal((await project.run(["approvals", "--json"])).status, 0);

        const records = fs.readFileSync(auditFile(project), "utf8").split("\n").flatMap(parsed);
        const allowed = (name) => records.filter(({ tool, decision }) => tool === name && decision === "allow").length;
        assert.ok(runs() <= allowed("hold") && allowed("hold") <= 1);
        // An HTTP session outlives its connections, so a yes on a new one counts.
        const approvedAnyway = transport === "http" && fault === "a cut connection" && phase === "the question";
        if (phase !== "the execution" && fault !== "a killed server" && !approvedAnyway) assert.equal(runs(), 0);
        assert.ok(allowed("echo") >= project.ran().filter((text) => text === "works").length);
      });
    }
  }

  test(`${transport}: a stalled model holds up no other call, and its own go to a person`, async (t) => {
    const { project, model } = await reviewedProject(t, { timeouts: { stage1Ms: 1500 } });
    const { client } = await start(project);
    for (let id = 0; id < 50; id++) client.send(call(id, "hold", { text: `stalled ${id}` }));
    await eventually(() => model.answer);
    assert.ok(await works(client));
    for (let count = 0; count < 50; count++) {
      client.send(message({ id: (await client.next("elicitation/create")).id, result: choosing("reject") }));
    }
    for (let id = 0; id < 50; id++) assert.equal((await client.reply(id)).result.isError, true);
    assert.deepEqual(project.ran(), ["works"]);
  });
}
