// A second client process in the same project: agent-process.js PROJECT CLIENT. Messages name its methods.
import { Agent } from "./agent.js";
import { Project } from "./project.js";

const cleanups = [];
const project = { ...JSON.parse(process.argv[2]), start: Project.prototype.start, run: Project.prototype.run };
project.onEnd = (cleanup) => cleanups.push(cleanup);
const agent = new Agent(project, process.argv[3]);

process.on("message", async ([method, ...args]) => process.send((await agent[method](...args)) ?? {}));
process.on("disconnect", () => cleanups.forEach((cleanup) => cleanup()));
