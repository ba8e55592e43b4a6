import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Installation, sample } from "./support/installing.js";

const samples = [
  ["claude", "claude-code.project.mcp.json", ".mcp.json", ["files", "db", "tracker", "old-wiki"]],
  ["claude", "claude-code.user.claude.json", "~/.claude.json", ["git", "git"]],
  ["claude", "claude-code.settings.json", "~/.claude/settings.json", []],
  ["claude", "claude-desktop.windows.json", ".mcp.json", ["files", "db"]],
  ["codex", "codex.config.toml", "~/.codex/config.toml", ["files", "team-db", "git", "tracker"]],
  ["codex", "codex.hooks.json", "~/.codex/hooks.json", []],
  ["qwen", "qwen-code.settings.json", "~/.qwen/settings.json", ["files", "db", "tracker"]],
  ["gemini", "gemini-cli.settings.json", "~/.gemini/settings.json", ["git", "tracker", "wiki"]],
  ["opencode", "opencode.jsonc", "opencode.jsonc", ["files", "tracker"]],
  ["cursor", "cursor.mcp.json", ".cursor/mcp.json", ["Team DB", "files", "tracker"]],
  ["vscode", "vscode.mcp.json", ".vscode/mcp.json", ["db", "tracker"]],
];

const asSaved = {
  "as it is": (text) => text,
  "with a BOM, CRLF and no final newline": (text) => `\uFEFF${text.trimEnd().replace(/\r?\n/g, "\r\n")}`,
  "with tabs and trailing blanks": (text) => text.replace(/^ +/gm, (run) => "\t".repeat(run.length / 2)).replace(/\r?\n/g, " $&"),
};

const comments = (text) => text.match(/(?<=^|\s)(\/\/ .*|\/\* .*?\*\/|# .*)/gm) ?? [];
const variables = (text) => text.match(/\$\{[^}]+\}|\{env:\w+\}|\$[A-Z_]+/g) ?? [];

function installationOf(t, name, place, save = (text) => text) {
  const site = new Installation(t);
  site.write(site.path(place), save(sample(name).replaceAll("/home/dev/project", site.dir)));
  return site;
}

for (const [client, name, place, servers] of samples) {
  for (const [manner, save] of Object.entries(asSaved)) {
    test(`${name}, ${manner}, round-trips`, async (t) => {
      const site = installationOf(t, name, place, save);
      const [before, original] = [site.snapshot(), site.read(place)];
      await site.install(client);
      const [after, text] = [site.snapshot(), site.read(place)];

      assert.notEqual(text, original);
      assert.deepEqual([...text.matchAll(/"--name",\s*"([^"]+)"/g)].map((match) => match[1]), servers);
      assert.deepEqual(comments(text), comments(original));
      for (const variable of variables(original)) assert.ok(text.includes(variable), variable);
      assert.doesNotMatch(text, original.includes("\r\n") ? /(?<!\r)\n/ : /\r/);

      assert.match(await site.install(client), /Nothing to change/);
      assert.deepEqual(site.snapshot(), after);
      await site.uninstall(client);
      assert.deepEqual(site.snapshot(), before);
    });
  }

  test(`${name} keeps a later edit through a second install and an uninstall`, async (t) => {
    const site = installationOf(t, name, place);
    const edit = name.endsWith(".toml") ? [/^/, "later = 1\n"] : [/\n/, '\n  "later": 1,\n'];
    const expected = site.read(place).replace(...edit);
    await site.install(client);
    site.edit(place, ...edit);
    await site.install(client);
    await site.uninstall(client);
    assert.equal(site.read(place), expected);
  });

  test(`${name} loses autogate even when the record of the install is gone`, async (t) => {
    const site = installationOf(t, name, place);
    await site.install(client);
    const installed = site.read(place);
    fs.rmSync(site.path("~/.autogate/installs.json"));
    await site.uninstall(client);
    assert.doesNotMatch(site.read(place), /--name|AUTOGATE_|autogate hook/);

    // What is left describes the same servers, since it wraps into the same words.
    const words = (text) => [...new Set(text.match(/[\w$/.:-]+/g))].sort();
    await site.install(client);
    assert.deepEqual(words(site.read(place)), words(installed));
  });
}

test("Cursor's own hooks are left alone", async (t) => {
  const site = installationOf(t, "cursor.hooks.json", ".cursor/hooks.json");
  const before = site.snapshot();
  await site.install("cursor");
  assert.deepEqual(site.snapshot(), before);
});

test("a config that does not parse stops the install, which names the line", async (t) => {
  const site = installationOf(t, "broken.claude-code.trailing-comma.mcp.json", ".mcp.json");
  const before = site.snapshot();
  const { status, err } = await site.run(["install", "claude", "--yes"]);
  assert.equal(status, 1);
  assert.match(err, /\.mcp\.json:3:\d+: remove this comma/);
  assert.deepEqual(site.snapshot(), before);
});
