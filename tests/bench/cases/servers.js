// Many servers behind one entry: five, and ten times as many.
import { autogate } from "../../interop/support/project.js";
import { inProject, openLoad, stdioUpstream, toolCall } from "../support/load.js";
import { printTable, rounded } from "../support/report.js";
import { peakMebibytes } from "../support/usage.js";

const toolsEach = 40;
const listing = { method: "tools/list", params: {} };

const measure = (count) =>
  inProject(async (project) => {
    const entries = Array.from({ length: count }, (_, n) => [`s${n}`, stdioUpstream(toolsEach)]);
    const last = entries.at(-1)[0];
    project.configure({ mcpServers: Object.fromEntries(entries), permissions: { allow: [`mcp__${last}`] } });
    const began = performance.now();
    const load = await openLoad(project, { command: [autogate] });
    await load.run(listing, 1, 0);
    return {
      "launch to the first list, ms": performance.now() - began,
      "a later list, ms": (await load.run(listing, 1, 500)).median / 1000,
      "a call's round trip, µs": (await load.run(toolCall(`${last}__echo`), 1, 500)).median,
      "peak memory, MiB": peakMebibytes(load.pid),
    };
  });

const [few, many] = [await measure(5), await measure(50)];
printTable(
  `Servers of ${toolsEach} tools each, on stdio`,
  ["", "5 servers", "50 servers", "ratio"],
  Object.keys(few).map((name) => [name, ...[few[name], many[name], many[name] / few[name]].map(rounded)]),
);
