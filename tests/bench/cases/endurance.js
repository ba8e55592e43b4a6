// A million calls on each transport: memory, descriptors and processes must stay flat.
import { footprint, MiB } from "../../endurance/support/footprint.js";
import { autogate } from "../../interop/support/project.js";
import { httpUpstream, inProject, openLoad, rules, stdioUpstream, toolCall } from "../support/load.js";
import { againstGoal, printTable } from "../support/report.js";

// Also the allowance for descriptors, since a pool of connections grows to the busiest moment.
const inFlight = 16;

async function overHttp(project, era) {
  project.configure({ mcpServers: { bench: { url: await httpUpstream(project) } }, permissions: rules(100) });
  const gateway = await project.serve();
  return openLoad(project, { url: `${gateway.origin}/mcp`, era }, gateway.pid);
}

const interfaces = {
  stdio(project) {
    project.configure({ mcpServers: { bench: stdioUpstream() }, permissions: rules(100) });
    return openLoad(project, { command: [autogate] });
  },
  "HTTP, session": (project) => overHttp(project, "session"),
  "HTTP, stateless": (project) => overHttp(project, "stateless"),
};

async function makeCalls(load, count) {
  let made = 0;
  while (made < count) made += (await load.run(toolCall("echo"), inFlight, 1000)).calls;
  return made;
}

const rows = [];
for (const [name, open] of Object.entries(interfaces)) {
  await inProject(async (project) => {
    const load = await open(project);
    await makeCalls(load, 20_000);
    const warm = footprint(load.pid);
    const calls = await makeCalls(load, 1_000_000);
    const end = footprint(load.pid);
    const growth = (figure) => Math.max(end[figure] - warm[figure], 0);
    rows.push([name, calls, againstGoal(growth("resident") / MiB, 4), againstGoal(growth("descriptors") + growth("ofThreads"), inFlight), againstGoal(growth("children"), 0)]);
  });
}
printTable("Growth once warm", ["interface", "calls", "memory, MiB", "descriptors", "processes"], rows);
