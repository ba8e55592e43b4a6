// autogate beside mcp-proxy, supergateway and nginx, on one workload.
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

import { autogate, packageProgram } from "../../interop/support/project.js";
import { nginxCommand } from "../../interop/support/nginx.js";
import { freePort } from "../../interop/support/ports.js";
import { compare, httpUpstream, inProject, median, openLoad } from "../support/load.js";
import { rules, stdioUpstream, toolCall } from "../support/load.js";
import { againstGoal, printTable, rounded } from "../support/report.js";
import { peakMebibytes } from "../support/usage.js";

// nginx at its best: connections are kept on both sides, and nothing goes to disk.
const nginxTuning = {
  upstream: "keepalive 32; keepalive_requests 100000000;",
  location: 'keepalive_requests 100000000; proxy_set_header Connection ""; proxy_max_temp_file_size 0;',
};

/** For each contender, the command line that puts it on a port. */
function contenders(project, upstream) {
  const { command, args } = stdioUpstream();
  const gateway = (name, bench) => {
    const settings = project.write(`${name}.json`, { mcpServers: { bench }, permissions: rules(100) });
    return (port) => [autogate, "serve", "--config", settings, "--listen", `127.0.0.1:${port}`];
  };
  return {
    "mcp-proxy": (port) => [
      ...[packageProgram("mcp-proxy"), "--host", "127.0.0.1", "--port", port, "--server", "stream"],
      ...["--", command, ...args],
    ],
    supergateway: (port) => [
      ...[packageProgram("supergateway"), "--port", port, "--logLevel", "none", "--stateful"],
      ...["--outputTransport", "streamableHttp", "--stdio", [command, ...args].join(" ")],
    ],
    autogate: gateway("stdio", { command, args }),
    nginx: (port) => nginxCommand(project, port, [upstream], nginxTuning),
    "autogate to HTTP": gateway("http", { url: upstream }),
  };
}

const accepts = (port) =>
  new Promise((resolve) => {
    const socket = net.connect(port, "127.0.0.1", () => resolve(socket.end()));
    socket.on("error", () => resolve(false));
  });

/** Starts a contender, and makes one call through it. */
async function launch(project, commandLine) {
  const port = await freePort();
  const [command, ...args] = commandLine(String(port));
  const began = performance.now();
  const child = project.start(command, args);
  while (!(await accepts(port))) {
    if (child.exitCode !== null) throw new Error(`${command} ended: ${child.err}`);
    await sleep(1);
  }
  const load = await openLoad(project, { url: `http://127.0.0.1:${port}/mcp` }, child.pid);
  await load.run(toolCall("echo"), 1, 0);
  return { load, took: performance.now() - began };
}

const each = async (object, change) => {
  const changed = {};
  for (const [name, value] of Object.entries(object)) changed[name] = await change(value, name);
  return changed;
};

async function launchTime(commandLine) {
  const times = [];
  while (times.length < 5) times.push((await inProject((scratch) => launch(scratch, commandLine))).took);
  return median(times);
}

await inProject(async (project) => {
  const upstream = await httpUpstream(project);
  const commandLines = contenders(project, upstream);
  const launchTimes = await each(commandLines, launchTime);
  const loads = await each(commandLines, async (line) => (await launch(project, line)).load);
  const direct = await openLoad(project, { url: upstream }, process.pid);

  const cpu = await compare(loads, "cpu", toolCall("echo"), 16, 1000);
  const trips = await compare({ ...loads, direct }, "median", toolCall("echo"), 1);
  const smallMemory = await each(loads, ({ pid }) => peakMebibytes(pid));
  const text = await compare(loads, "cpu", toolCall("text"), 16);
  const rows = await compare(loads, "cpu", toolCall("rows"), 16);
  const memory = await each(loads, ({ pid }) => peakMebibytes(pid));

  const names = Object.keys(loads);
  const row = (title, figures, goal, scale = 1) => [
    title,
    ...names.map((name) => rounded(figures[name] / scale)),
    againstGoal(figures.autogate / Math.min(figures["mcp-proxy"], figures.supergateway), goal),
  ];
  printTable(
    "Beside other gateways: an HTTP client; autogate has 100 rules and its audit log on",
    ["", ...names, "autogate ÷ better peer"],
    [
      row("CPU per small call, µs", cpu, 0.1),
      row("delay added, median, µs", await each(trips, (trip) => trip - trips.direct), 0.1),
      row("CPU per 1 MiB of text, ms", text, 0.2, 1000),
      row("CPU per 1 MiB of rows, ms", rows, 0.2, 1000),
      row("peak memory, small calls, MiB", smallMemory, 0.1),
      row("peak memory, 1 MiB results, MiB", memory, 0.1),
      row("launch to first answer, ms", launchTimes, 0.2),
    ],
  );
  const toNginx = againstGoal(cpu["autogate to HTTP"] / cpu.nginx, 1.5);
  console.log(`\nCPU per small call, HTTP to HTTP, autogate ÷ nginx: ${toNginx}`);
});
