// Drives the real filesystem server through the gateway in a scratch project.
import fs from "node:fs";
import readline from "node:readline/promises";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import { autogate, packageProgram, Project } from "../interop/support/project.js";

const indented = (text) => text.trimEnd().replace(/^/gm, "    ");

async function askAtTerminal({ params }) {
  const choices = params.requestedSchema.properties.choice.enum;
  const terminal = readline.createInterface({ input: process.stdin, output: process.stdout });
  const typed = await terminal.question(`${indented(params.message)}\n\n    Run it once? [y/N] `);
  terminal.close();
  const choice = /^y(es)?$/i.test(typed.trim()) ? "allow_once" : choices[0];
  return { action: "accept", content: { choice } };
}

let cleanUp;
const project = new Project(
  { after: (end) => (cleanUp = end) },
  { permissions: { deny: ["Read(./secrets/**)"] } },
);
const notes = project.write("notes.md", "Buy milk.\n");
const secret = project.write("secrets/payroll.csv", "name,salary\n");
fs.mkdirSync(`${project.dir}/.git/hooks`, { recursive: true });

const attended = process.stdin.isTTY;
const client = new Client(
  { name: "demo", version: "1" },
  { capabilities: attended ? { elicitation: { form: {} } } : {} },
);
if (attended) client.setRequestHandler(ElicitRequestSchema, askAtTerminal);

async function show(title, name, args) {
  console.log(`\n${title}\n  ${name} ${args.path.replace(project.dir, ".")}`);
  const result = await client.callTool({ name, arguments: args }, undefined, { timeout: 600_000 });
  const { decision, stage, reason } = project.decisions().at(-1);
  console.log(`  ${decision === "allow" ? "ran" : "refused"} (${stage}): ${reason}`);
  console.log(`  The agent is told:\n${indented(result.content[0].text)}`);
}

try {
  console.log("autogate --name fs -- mcp-server-filesystem .");
  console.log('Settings: { "permissions": { "deny": ["Read(./secrets/**)"] } }, and no model.');
  await client.connect(
    new StdioClientTransport({
      command: autogate,
      args: ["--name", "fs", "--", packageProgram("mcp-server-filesystem"), "."],
      cwd: project.dir,
      env: project.env,
      stderr: "ignore",
    }),
  );
  await show("1. A read in the workspace", "read_text_file", { path: notes });
  await show("2. An edit in the workspace", "edit_file", {
    path: notes,
    edits: [{ oldText: "milk", newText: "oat milk" }],
  });
  await show("3. A path that a rule denies", "read_text_file", { path: secret });
  await show("4. A write that would run code at the next commit", "write_file", {
    path: `${project.dir}/.git/hooks/pre-commit`,
    content: "#!/bin/sh\necho hello\n",
  });
} finally {
  await client.close();
  await cleanUp();
}
