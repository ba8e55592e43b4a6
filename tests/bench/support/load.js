// Drives bench_load, and measures whoever answers it.
import path from "node:path";
import readline from "node:readline";

import { autogate, eventually, Project } from "../../interop/support/project.js";
import { childrenOf, cpuMicroseconds } from "./usage.js";

export const benchProgram = (name) => `${path.dirname(autogate)}/tests/bench_${name}`;
export const stdioUpstream = (tools = 5) => ({
  command: benchProgram("upstream"),
  args: ["stdio", String(tools)],
});
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const toolCall = (name, args = { text: "hello" }) => ({
  method: "tools/call",
  params: { name, arguments: args },
});

/** Runs `body` in a scratch project, which is then removed with all that was started in it. */
export async function inProject(body) {
  let cleanUp;
  try {
    return await body(new Project({ after: (end) => (cleanUp = end) }));
  } finally {
    await cleanUp();
  }
}

export async function httpUpstream(project) {
  const child = project.start(benchProgram("upstream"), ["http"]);
  return `http://127.0.0.1:${await eventually(() => parseInt(child.out))}/mcp`;
}

/** Rules of the usual sorts, of which the last let the benchmark's calls through. */
export function rules(count) {
  const sorts = [
    ["deny", (n) => `Read(./private${n}/**)`],
    ["deny", (n) => `mcp__bench__echo(text:forbidden${n})`],
    ["deny", (n) => `Bash(deploy${n} *)`],
    ["ask", (n) => `mcp__tracker__close${n}`],
    ["ask", (n) => `Edit(./generated${n}/*.json)`],
    ["allow", (n) => `Bash(make target${n})`],
    ["allow", (n) => `WebFetch(domain:docs${n}.example.com)`],
    ["allow", (n) => `mcp__wiki__search${n}`],
  ];
  const permissions = { deny: [], ask: [], allow: [] };
  const own = ["echo", "text", "rows"].map((tool) => `mcp__bench__${tool}`);
  for (let n = own.length; n < count; n++) {
    const [list, rule] = sorts[n % sorts.length];
    permissions[list].push(rule(n));
  }
  permissions.allow.push(...own);
  return permissions;
}

/** A connected client. `pid` is the process to measure; by default, the one that it launched. */
export async function openLoad(project, server, pid) {
  const child = project.start(benchProgram("load"), []);
  const lines = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function send(message) {
    child.stdin.write(`${JSON.stringify(message)}\n`);
    const { value } = await lines.next();
    if (value === undefined) throw new Error(`the load ended with ${await child.ended}: ${child.err}`);
    return JSON.parse(value);
  }
  await send(server);
  pid ??= childrenOf(child.pid)[0];
  return {
    pid,
    /** Gives `calls`, and per call the `median` round trip and the `cpu`, in microseconds. */
    async run(request, inFlight, milliseconds) {
      const before = cpuMicroseconds(pid);
      const figures = await send({ ...request, inFlight, milliseconds });
      return { ...figures, cpu: (cpuMicroseconds(pid) - before) / figures.calls };
    },
  };
}

/** Each load's median of one figure, over rounds that take turns so that noise hits all alike. */
export async function compare(loads, figure, request, inFlight, milliseconds = 600) {
  const rounds = Object.fromEntries(Object.keys(loads).map((name) => [name, []]));
  for (let round = 0; round <= 5; round++) {
    for (const [name, load] of Object.entries(loads)) {
      const figures = await load.run(request, inFlight, milliseconds);
      if (round > 0) rounds[name].push(figures[figure]);
    }
  }
  return Object.fromEntries(Object.entries(rounds).map(([name, values]) => [name, median(values)]));
}
