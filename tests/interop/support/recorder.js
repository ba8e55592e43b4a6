// The settings entry for servers/recorder.js, and what that server has run.
import { jsonLines, repository } from "./project.js";

export function recorder(project, { name = "rec", era = "session" } = {}) {
  const log = `${project.root}/${name}.calls`;
  const args = [`${repository}/tests/interop/servers/recorder.js`, log, era];
  const profile = {
    run_command: { kind: "shell", command: "command" },
    query: { kind: "sql", statement: "sql", dialect: "postgres" },
    read: { kind: "read", paths: ["path"] },
    write: { kind: "write", paths: ["path"] },
    peek: { kind: "safe" },
  };
  return { entry: { command: process.execPath, args, profile }, calls: () => jsonLines(log) };
}
