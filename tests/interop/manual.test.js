// The manual's examples work, and its links lead somewhere.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { connect, textOf } from "./support/clients.js";
import { autogate, packageProgram, Project, repository } from "./support/project.js";

const pages = ["README.md", ...fs.readdirSync(`${repository}/docs`).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith(".md"))
  .map((name) => ({ name, text: fs.readFileSync(`${repository}/${name}`, "utf8") }));
const blocks = (text, languages) =>
  [...text.matchAll(/^```(\w*)\n(.*?)^```/gms)]
    .filter((match) => languages.includes(match[1]))
    .map((match) => match[2]);

const schema = JSON.parse(fs.readFileSync(`${repository}/config/data/settings.schema.json`, "utf8"));
const isSettings = (block) => block.match(/"(\$?\w+)"\s*:/)?.[1] in schema.properties;
const isClientEntry = (block) => /"command":\s*"autogate"/.test(block);

for (const { name, text } of pages) {
  test(`${name}: every settings example passes check`, async (t) => {
    const project = new Project(t);
    for (const block of blocks(text, ["json", "jsonc"]).filter(isSettings)) {
      if (isClientEntry(block)) continue;
      const variables = [...block.matchAll(/\$\{(\w+)\}/g)].map((match) => match[1]);
      const value = (variable) => (/URL|WEBHOOK/.test(variable) ? "https://example.com/a" : "a".repeat(32));
      const env = Object.fromEntries(variables.map((variable) => [variable, value(variable)]));
      const local = block.replace(/("\w+File":\s*)"[^"]+"/g, `$1"${project.write("key", "a-key")}"`);
      const file = project.write("example.json", local);
      const managed = /"(managed|policyUrl)"/.test(block);
      if (managed) env.AUTOGATE_MANAGED_SETTINGS = file;
      const { status, err } = await project.run(["check", ...(managed ? [] : ["--config", file])], { env });
      assert.equal(status, 0, `${block}\n${err}`);
    }
  });

  test(`${name}: every command and option exists`, async (t) => {
    const project = new Project(t);
    const lines = blocks(text, ["sh", "console"]).join("").replaceAll("\\\n", " ");
    for (const [line, command] of lines.matchAll(/(?<=^|\$ )autogate(?: ([a-z]+))?\b.*/gm)) {
      const { out } = await project.run([...(command ? [command] : []), "--help"]);
      if (command) assert.match(out, new RegExp(`Usage: autogate ${command}`), line);
      const own = line.replace(/'[^']*'|"[^"]*"/g, "").split(/ -- | # | \| /)[0];
      for (const option of own.match(/ --[a-z-]+/g) ?? []) assert.ok(out.includes(option.trim()), line);
    }
  });

  test(`${name}: every link leads to a file`, () => {
    for (const [, target] of text.matchAll(/\]\((?!https?:|#)([^)#]+)[^)]*\)/g)) {
      assert.ok(fs.existsSync(path.join(repository, path.dirname(name), target)), target);
    }
  });
}

test("the README's server entry and settings gate the real filesystem server", async (t) => {
  const [entry, settings] = blocks(pages[0].text, ["json", "jsonc"]);
  const project = new Project(t, settings);
  const args = JSON.parse(entry).mcpServers.fs.args;
  // The installed copy, in place of a download.
  args.splice(args.indexOf("npx"), 3, packageProgram("mcp-server-filesystem"));
  const client = await connect(project, { command: autogate, args });

  const read = (file) => client.call("read_text_file", { path: project.write(file, "hello") });
  assert.equal(textOf(await read("notes.md")), "hello");
  assert.match(textOf(await read("secrets/list.txt")), /Read\(\.\/secrets\/\*\*\)/);
});
