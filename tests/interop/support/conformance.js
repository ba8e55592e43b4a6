// The official conformance suite.
import fs from "node:fs";

import { repository } from "./project.js";

const suite = `${repository}/node_modules/@modelcontextprotocol/conformance`;

/** Runs its command line to the end. */
export async function runConformance(project, args, env) {
  // On Node 20 its import of globSync fails. Nothing here needs that, so a copy goes without it.
  const program = fs.readFileSync(`${suite}/dist/index.js`, "utf8").replace(/globSync as [\w$]+,/, "");
  const copy = project.write(`${project.root}/suite/dist/index.js`, program);
  for (const name of ["package.json", "requirements"]) {
    fs.cpSync(`${suite}/${name}`, `${project.root}/suite/${name}`, { recursive: true });
  }
  fs.rmSync(`${project.root}/suite/node_modules`, { force: true });
  fs.symlinkSync(`${repository}/node_modules`, `${project.root}/suite/node_modules`);
  const child = project.start(process.execPath, [copy, ...args], env);
  return { status: await child.ended, out: child.out, err: child.err };
}
