// Launched servers: their processes, and their bytes.
import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";

import { connect, textOf } from "./support/clients.js";
import { lineClient } from "./support/line-client.js";
import { autogate, eventually, jsonLines, Project, repository } from "./support/project.js";

const script = `${repository}/tests/interop/servers/unruly.js`;
const tools = { approvalMode: "yolo" };

/** The living processes that were started for this project's server, launchers included. */
function processesOf(project) {
  const isOurs = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/environ`, "utf8").includes(`STARTS=${project.root}/`);
    } catch {
      return false;
    }
  };
  return fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name) && isOurs(name));
}

/** `launcher` is "node", "sh" or "npx". */
function withServer(t, { launcher = "node", habits = [], entry, settings } = {}) {
  const project = new Project(t);
  project.write("package.json", {});
  project.write("node_modules/.bin/unruly", `#!/bin/sh\n"${process.execPath}" "${script}" "$@"\n`, 0o755);
  const [command, ...args] = {
    node: [process.execPath, script],
    sh: ["node_modules/.bin/unruly"],
    npx: ["npx", "--offline", "--no", "unruly"],
  }[launcher];
  const env = { STARTS: `${project.root}/starts`, npm_config_update_notifier: "false" };
  project.configure({ mcpServers: { it: { command, args: [...args, ...habits], env, ...entry } }, tools, ...settings });
  project.starts = () => jsonLines(env.STARTS);
  return project;
}

async function open(project) {
  const gateway = project.start(autogate, []);
  const client = lineClient(gateway);
  const { error } = await client.initialize();
  return { gateway, client, error };
}

describe("a server that will not exit, behind its launchers, dies with the gateway", { concurrency: true }, () => {
  const endings = [["npx", "SIGKILL"], ["sh", "end of input"], ["sh", "SIGTERM"], ["sh", "SIGINT"]];
  for (const [launcher, ending] of endings) {
    test(`${launcher}: ${ending}`, async (t) => {
      const project = withServer(t, { launcher, habits: ["stubborn"] });
      const { gateway, client } = await open(project);
      assert.ok((await client.call("pid")).result);
      assert.ok(processesOf(project).length >= 2);
      if (ending === "end of input") gateway.stdin.end();
      else gateway.kill(ending);
      await gateway.ended;
      await eventually(() => processesOf(project).length === 0);
    });
  }
});

test("many sessions later, serve has the processes and descriptors that it began with", async (t) => {
  const project = withServer(t, { launcher: "sh", settings: { limits: { idleSessionSeconds: 2 }, serve: { threads: 1 } } });
  const gateway = await project.serve();
  const visit = async (index) => {
    const client = await connect(project, { url: `${gateway.origin}/mcp` });
    const pid = Number(textOf(await client.call("pid")));
    if (index % 3 === 0) await client.transport.terminateSession();
    if (index % 3 === 1) process.kill(pid, "SIGKILL");
    await client.close();
  };
  const own = (part) => fs.readdirSync(`/proc/${gateway.pid}/${part}`);
  const children = () => own("task").map((task) => fs.readFileSync(`/proc/${gateway.pid}/task/${task}/children`)).join("");
  const pipes = () => own("fd").filter((fd) => fs.statSync(`/proc/${gateway.pid}/fd/${fd}`, { throwIfNoEntry: false })?.isFIFO());
  const before = pipes().length;
  // On a busy machine a session can expire between two of its requests.
  const unlessExpired = (error) => assert.match(error.message, /Session not found/, `${error.stack}\n${gateway.err}`);
  await Promise.all([0, 1, 2, 3, 4, 5].map((index) => visit(index).catch(unlessExpired)));
  assert.ok(project.starts().length >= 6);
  await eventually(() => processesOf(project).length === 0 && children() === "" && pipes().length === before);
});

test("a reply just before an exit is delivered, and the next call gets a new process", async (t) => {
  const project = withServer(t);
  const { gateway, client } = await open(project);
  assert.deepEqual((await client.call("last")).result, { content: [] });
  await eventually(() => /server "it" exited with status 0/.test(gateway.err));
  assert.equal(textOf((await client.call("pid")).result), String(project.starts()[1].pid));
});

test("a server that keeps failing is restarted ever more slowly, until it works", async (t) => {
  const attempt = `date +%s%3N >>attempts; [ $(wc -l <attempts) -ge 5 ] || exit 7; exec "$0" "${script}"`;
  const project = withServer(t, { entry: { command: "sh", args: ["-c", attempt, process.execPath], era: "session" } });
  const { client, error } = await open(project);
  assert.match(error.message, /server "it" exited with status 7/);
  await eventually(() => project.starts().length > 0);
  await eventually(async () => (await client.initialize()).result);
  const times = jsonLines(`${project.dir}/attempts`);
  // Load can only lengthen a pause.
  times.slice(1).forEach((time, index) => assert.ok(time - times[index] >= 90 * 2 ** index, String(times)));
});

test("junk and CRLF on stdout are skipped, and a flood on stderr is passed on", async (t) => {
  const { gateway, client } = await open(withServer(t, { habits: ["chatty"] }));
  assert.deepEqual((await client.call("noise")).result, { content: [] });
  await eventually(() => /Starting up/.test(gateway.err) && gateway.err.length > 200_000);
});

test("definitions, arguments and results keep their bytes", async (t) => {
  const project = withServer(t);
  const direct = lineClient(project.start(process.execPath, [script], { STARTS: "/dev/null" }));
  await direct.initialize();
  const { client } = await open(project);
  const odd = String.raw`{"a":1.0,"b":1e400,"c":-0,"d":123456789012345678901234567890,"e":"\u00e9\ud83d\ude00\/", "f" : [ 19.99 ]}`;
  for (const [method, params] of [
    ["tools/list", "{}"],
    ["tools/call", `{"name":"mirror","arguments":${odd}}`],
    ["tools/call", `{"name":"mirror","arguments":{"text":"x${"€😀".repeat(1_000_000)}"}}`],
    ["tools/call", '{"name":"rich","arguments":{}}'],
  ]) {
    const [expected, { line }] = await Promise.all([direct.request(method, params), client.request(method, params)]);
    assert.ok(line === expected.line, `${line.slice(0, 900)}\n${expected.line.slice(0, 900)}`);
  }
});

test("a call or a reply beyond the limit fails alone, and the error names the limit", async (t) => {
  const project = withServer(t, { settings: { limits: { messageBytes: 100_000 } } });
  const { client } = await open(project);
  const [call, reply, fine] = await Promise.all([
    client.call("mirror", { text: "x".repeat(100_000) }),
    client.call("large", { size: 3_000_000 }),
    client.call("large", { size: 99_000 }),
  ]);
  for (const { error } of [call, reply]) assert.match(error.message, /100000 bytes/);
  assert.equal(textOf(fine.result).length, 99_000);
  assert.equal(project.starts().length, 1);
});

test("a server that is a script for autogate on the same settings is an error, and no endless chain", async (t) => {
  const project = withServer(t, { entry: { command: "./again", args: [] } });
  project.write("again", `#!/bin/sh\n[ "\${#LEVEL}" -lt 8 ] || exit 1\nLEVEL=x$LEVEL exec "${autogate}"\n`, 0o755);
  const { gateway, error } = await open(project);
  assert.match(error.message, /exited with status 1/);
  await eventually(() => /launches autogate on these same settings/.test(gateway.err));
});
