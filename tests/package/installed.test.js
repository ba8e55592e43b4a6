// What ./run has installed.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";

import { connect, textOf } from "../interop/support/clients.js";
import { packageProgram, Project } from "../interop/support/project.js";
import { everythingRemote } from "../interop/support/remote.js";

const { INSTALLED } = process.env;
const share = `${INSTALLED}/deb/usr/share`;
const output = (command, ...args) => execFileSync(command, args, { encoding: "utf8" }).trim();

for (const way of ["deb", "tarball"]) {
  test(`from the ${way}, in a bare Debian root, it gates a call`, async (t) => {
    const project = new Project(t);
    const root = `${INSTALLED}/${way}`;
    const permissions = { allow: ["mcp__demo__echo"], deny: ["mcp__demo__get-env"] };
    project.write(`${root}/root/.autogate/settings.json`, { permissions });
    const { url } = await everythingRemote(project, "streamableHttp");
    const args = ["--pid", "--kill-child", "--mount-proc", `--root=${root}`, "autogate", "--name", "demo", "--url", url];
    const env = { HOME: "/root", PATH: "/usr/local/bin:/usr/bin" };
    const client = await connect(project, { command: "unshare", args, env });
    assert.equal(textOf(await client.call("echo", { message: "hi" })), "Echo: hi");
    assert.match(textOf(await client.call("get-env")), /mcp__demo__get-env/);
    assert.match(fs.readFileSync(`${root}/root/.autogate/audit.jsonl`, "utf8"), /"decision":"allow"[^]*"decision":"refuse"/);
  });
}

test("from a clone that is gone, it gates a call", async (t) => {
  const project = new Project(t, { permissions: { deny: ["Read(./private.txt)"] } });
  const args = ["--", packageProgram("mcp-server-filesystem"), "."];
  const client = await connect(project, { command: `${INSTALLED}/clone/bin/autogate`, args });
  const read = async (name) => textOf(await client.call("read_text_file", { path: project.write(name, "text") }));
  assert.equal(await read("notes.txt"), "text");
  assert.match(await read("private.txt"), /Read\(\.\/private\.txt\)/);
});

test("the manual page is well formed, and has every option of every command", () => {
  const page = `${share}/man/man1/autogate.1`;
  output("mandoc", "-T", "lint", "-W", "error", page);
  const text = output("mandoc", "-T", "ascii", "-O", "width=999", page).replace(/.[\b]/g, "");
  const help = (...args) => output(`${INSTALLED}/clone/bin/autogate`, ...args, "--help");
  const commands = [...help().split("Subcommands:")[1].matchAll(/^ {2}(\w+)/gm)].map(([, name]) => name);
  assert.ok(commands.includes("serve"));
  for (const command of commands) {
    const section = text.split(`\n   autogate ${command}\n`)[1].split(/\n {0,3}\S/)[0];
    for (const option of help(command).match(/(?<=^ {2})--[\w-]+/gm)) assert.ok(section.includes(option), `${command} ${option}`);
  }
});

const completers = {
  bash: (line) => {
    const script = `. ${share}/bash-completion/completions/autogate; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
      _autogate autogate "\${@: -1}" "\${@: -2:1}"; echo "\${COMPREPLY[@]}"`;
    return output("bash", "-c", script, "bash", ...line.split(" "));
  },
  fish: (line) =>
    output("fish", "-N", "-c", `source ${share}/fish/vendor_completions.d/autogate.fish; complete -C '${line}' | cut -f1`),
  // zsh completes only on a terminal. Enter then runs the line, and a function prints its last word.
  zsh: (line) => {
    const setUp = `fpath+=${share}/zsh/vendor-completions; autoload compinit; compinit -uD; autogate() { print "<""<$@[-1]>>" }`;
    const script = `zmodload zsh/zpty; zpty z zsh -fi; zpty -w z $1; zpty -w z $2$'\\t'; zpty -r z shown '*<<*>>*'; print -r $shown`;
    return output("timeout", "60", "zsh", "-fc", script, "zsh", setUp, line).match(/<<(.*)>>/)[1];
  },
};

for (const [shell, complete] of Object.entries(completers)) {
  test(`${shell} completes commands, options and their values`, () => {
    for (const [line, expected] of [
      ["autogate unin", "uninstall"],
      ["autogate --ur", "--url"],
      ["autogate --mode yo", "yolo"],
      ["autogate serve --li", "--listen"],
      ["autogate install cod", "codex"],
    ]) {
      assert.equal(complete(line), expected, line);
    }
  });
}

test("the .deb has a sound unit, the schema and the licences", (t) => {
  const unit = fs.readFileSync(`${INSTALLED}/deb/usr/lib/systemd/system/autogate.service`, "utf8");
  const copy = new Project(t).write("autogate.service", unit.replace("=autogate serve", `=${INSTALLED}/clone/bin/autogate serve`));
  const { status, stderr } = spawnSync("systemd-analyze", ["verify", "--man=no", copy], { encoding: "utf8" });
  assert.doesNotMatch(stderr, /autogate\.service/);
  assert.equal(status, 0);
  assert.ok(JSON.parse(fs.readFileSync(`${share}/autogate/settings.schema.json`)).properties.mcpServers);
  for (const name of ["copyright", "licences.md", "licences/libre2-dev"]) {
    assert.ok(fs.statSync(`${share}/doc/autogate/${name}`).size > 0);
  }
});
