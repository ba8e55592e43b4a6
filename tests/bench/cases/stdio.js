// What wrapping a stdio server adds to a call.
import { autogate, packageProgram } from "../../interop/support/project.js";
import { compare, inProject, openLoad, rules, stdioUpstream, toolCall } from "../support/load.js";
import { againstGoal, printTable, rounded } from "../support/report.js";
import { peakMebibytes } from "../support/usage.js";

await inProject(async (project) => {
  const permissions = rules(99);
  permissions.allow.push("mcp__real__echo");
  const profile = { shell: { kind: "shell", command: "text" } };
  project.configure({ mcpServers: { bench: { profile } }, permissions });
  project.write("src/main.c", "int main() {}\n");
  const pair = async (name, ...command) => ({
    bare: await openLoad(project, { command }, process.pid),
    gated: await openLoad(project, { command: [autogate, "--name", name, "--", ...command] }),
  });
  const { command, args } = stdioUpstream();
  const least = await pair("bench", command, ...args);
  const real = await pair("real", packageProgram("mcp-server-everything"));

  const rows = [];
  async function measure(server, title, loads, call, show = rounded) {
    const { bare, gated } = await compare(loads, "median", call, 1, 400);
    rows.push([server, title, rounded(bare), rounded(gated), show(gated / bare - 1)]);
  }
  const underTwo = (ratio) => againstGoal(ratio, 2);
  await measure("server-everything", "allowed by a rule", real, toolCall("echo", { message: "hello" }), underTwo);
  await measure("bench_upstream", "allowed by a rule", least, toolCall("echo"), underTwo);
  const memory = peakMebibytes(least.gated.pid);
  for (const [title, call] of Object.entries({
    "a read-only command": toolCall("shell", { text: "grep -n main src/main.c | head -5" }),
    "10 KiB of arguments": toolCall("echo", { text: "some words of a note\n".repeat(500) }),
    "1 MiB of arguments": toolCall("echo", { text: "some words of a note\n".repeat(50_000) }),
    "a 1 MiB result": toolCall("text"),
  })) {
    await measure("bench_upstream", title, least, call);
  }
  printTable("On stdio: median round trip, µs", ["server", "call", "bare", "gated", "added ÷ bare"], rows);
  console.log(`\nPeak memory over the small calls, MiB: ${againstGoal(memory, 20)}`);
});
