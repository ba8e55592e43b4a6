// The images that ./run has built, and the compose file's parts, put together without an engine.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";

import { choose, connect, eras, textOf } from "../interop/support/clients.js";
import { eventually, Project, repository } from "../interop/support/project.js";
import { modernRemote } from "../interop/support/remote.js";

const buildah = (...args) => execFileSync("buildah", args, { encoding: "utf8" }).trim();
const configOf = (image) => JSON.parse(buildah("inspect", "--type", "image", image)).Docker.config;
const secrets = { AGENT_KEY: "key-of-the-agent-123456", APPROVER_KEY: "key-of-the-approver-123456", VALKEY_PASSWORD: "pw" };
const url = "http://127.0.0.1:8740/mcp";
const headers = { authorization: `Bearer ${secrets.AGENT_KEY}` };

/** Runs the image's own entry point and command. Returns a way to run more in the container. */
async function start(project, image, { volumes, environment = {}, port = 8740 }) {
  const { Entrypoint, Cmd } = configOf(image);
  const container = buildah("from", "--pull-never", image);
  const options = [
    ...volumes.flatMap((volume) => ["--volume", volume]),
    ...Object.entries(environment).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
  ];
  // With no engine, nothing else tells the process that `docker stop` would signal.
  const withPid = ["sh", "-c", 'echo $$; exec "$@"', "sh", ...Entrypoint, ...Cmd.map((word) => word.replace("8740", port))];
  const child = project.start("buildah", ["run", ...options, container, "--", ...withPid], process.env);
  await eventually(() => {
    assert.equal(child.exitCode, null, child.err);
    return /listening on/.test(child.err);
  });
  project.onEnd(async () => {
    process.kill(parseInt(child.out), "SIGTERM");
    assert.equal(await child.ended, 0, child.err);
  });
  return (...words) => buildah("run", container, "--", ...words);
}

function composeServices(env) {
  const args = ["-f", `${repository}/docker/compose.yaml`, "--env-file", "/dev/null", "config", "--format", "json"];
  return JSON.parse(execFileSync("docker-compose", args, { env: { PATH: process.env.PATH, ...env }, stdio: "pipe" })).services;
}

test("the image is not root, holds no tools, is healthy, and gates a call", async (t) => {
  const project = new Project(t);
  project.write("settings/serve.json", {
    mcpServers: { far: { url: (await modernRemote(project)).url } },
    permissions: { allow: ["mcp__far__sum"], deny: ["mcp__far__echo"] },
    auth: { apiKeys: [{ name: "agent", key: secrets.AGENT_KEY }] },
  });
  const inside = await start(project, "autogate", { volumes: [`${project.dir}/settings:/etc/autogate:ro`] });
  assert.equal(inside("id", "-u"), "10001");
  assert.equal(inside("sh", "-c", "command -v node || command -v g++ || echo none"), "none");
  assert.match(inside(...configOf("autogate").Healthcheck.Test.slice(1)), /alive/);

  const client = await connect(project, { url, headers });
  assert.equal(textOf(await client.call("sum", { a: 1, b: 2 })), "3");
  assert.match(textOf(await client.call("echo", { text: "hi" })), /mcp__far__echo/);
  assert.match(inside("cat", "/var/lib/autogate/audit.jsonl"), /"decision":"allow"[^]*"decision":"refuse"/);
});

test("the compose file needs its secrets, and publishes only the balancer, on loopback", () => {
  assert.throws(() => composeServices({}), /required variable/);
  const published = Object.entries(composeServices(secrets)).flatMap(([name, { ports = [] }]) =>
    ports.map((port) => `${name} ${port.host_ip}:${port.published}`),
  );
  assert.deepEqual(published, ["balancer 127.0.0.1:8740"]);
});

test("the compose file's replicas, settings and balancer gate the calls of an npx server", async (t) => {
  const project = new Project(t);
  const services = composeServices(secrets);
  const valkey = project.start("redis-server", services.valkey.command.slice(1));
  await eventually(() => /Ready to accept/.test(valkey.out));

  const folderOf = ({ type, source }) => {
    if (type === "bind") return source;
    fs.mkdirSync(`${project.root}/${source}`, { recursive: true, mode: 0o700 });
    fs.chownSync(`${project.root}/${source}`, 10001, 10001);
    return `${project.root}/${source}`;
  };
  let balancer = fs.readFileSync(services.balancer.volumes[0].source, "utf8");
  for (const [name, port] of [["gateway-1", 8741], ["gateway-2", 8742]]) {
    const { image, environment, volumes } = services[name];
    const mounts = volumes.map((volume) => `${folderOf(volume)}:${volume.target}:${volume.read_only ? "ro" : "rw"}`);
    // Here npx finds the server that it would download.
    mounts.push(`${fs.realpathSync(`${repository}/node_modules`)}:/home/autogate/node_modules:ro`);
    environment.REDIS_URL = environment.REDIS_URL.replace("@valkey", "@127.0.0.1");
    await start(project, image, { volumes: mounts, environment, port });
    balancer = balancer.replace(`${name}:8740`, `127.0.0.1:${port}`);
  }
  const frame = `daemon off; master_process off; pid ${project.root}/nginx.pid; events {} http { access_log off; ${balancer} }`;
  project.start("/usr/sbin/nginx", ["-e", "stderr", "-c", project.write("nginx.conf", frame)]);
  await eventually(() => fetch(new URL("/readyz", url)).then(({ ok }) => ok, () => false));

  for (const era of eras) {
    const client = await connect(project, { era, url, headers, answer: choose("allow_once") });
    const path = `/srv/files/${era}.txt`;
    await client.call("write_file", { path, content: "hello" });
    assert.match(textOf(await client.call("move_file", { source: path, destination: `${path}.old` })), /mcp__files__move_file/);
    for (let turn = 0; turn < 2; ++turn) assert.equal(textOf(await client.call("read_text_file", { path })), "hello");
    assert.equal(client.questions.length, 1);
  }
});
