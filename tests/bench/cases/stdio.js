// What wrapping a stdio server adds to a call.
import { autogate } from "../../interop/support/project.js";
import { compare, inProject, openLoad, rules, stdioUpstream, toolCall } from "../support/load.js";
import { againstGoal, printTable, rounded } from "../support/report.js";
import { peakMebibytes } from "../support/usage.js";

await inProject(async (project) => {
  const { command, args } = stdioUpstream();
  const profile = { shell: { kind: "shell", command: "text" } };
  project.configure({ mcpServers: { bench: { profile } }, permissions: rules(100) });
  project.write("src/main.c", "int main() {}\n");
  const loads = {
    bare: await openLoad(project, { command: [command, ...args] }, process.pid),
    gated: await openLoad(project, { command: [autogate, "--name", "bench", "--", command, ...args] }),
  };

  const ruled = await compare(loads, "median", toolCall("echo"), 1);
  const memory = peakMebibytes(loads.gated.pid);
  const row = (title, { bare, gated }) => [title, rounded(bare), rounded(gated), rounded(gated / bare - 1)];
  const rows = [row("allowed by a rule", ruled)];
  for (const [title, call] of Object.entries({
    "a read-only command": toolCall("shell", { text: "grep -n main src/main.c | head -5" }),
    "10 KiB of arguments": toolCall("echo", { text: "some words of a note\n".repeat(500) }),
    "1 MiB of arguments": toolCall("echo", { text: "some words of a note\n".repeat(50_000) }),
    "a 1 MiB result": toolCall("text"),
  })) {
    rows.push(row(title, await compare(loads, "median", call, 1, 300)));
  }
  printTable("On stdio: median round trip, µs", ["call", "bare", "gated", "added ÷ bare"], rows);
  console.log(`\nAdded ÷ bare, allowed by a rule: ${againstGoal(ruled.gated / ruled.bare - 1, 2)}`);
  console.log(`Peak memory over the small calls, MiB: ${againstGoal(memory, 20)}`);
});
