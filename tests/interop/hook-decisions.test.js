// What the pre-tool hook answers.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { dialects, hooked } from "./support/agent.js";
import { pendingApprovals } from "./support/gated.js";
import { autogate, eventually } from "./support/project.js";
import { recorder } from "./support/recorder.js";

const builtinTools = true;

function writing(agent, file) {
  const { write, path } = agent.dialect;
  if (write) return agent.before(write, { [path]: file, content: "x" });
  return agent.before("apply_patch", { command: `*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch\n` });
}

for (const client of Object.keys(dialects)) {
  const yes = client === "claude" ? "allow" : "none";

  test(`${client}: with --builtin-tools its own tools get the whole decision`, async (t) => {
    const permissions = { deny: ["Bash(curl *)"], ask: ["Bash(git push *)"] };
    const { agent, project, model } = await hooked(t, client, { builtinTools, permissions });
    assert.equal((await agent.shell("ls")).decision, yes);
    assert.equal((await writing(agent, `${project.dir}/a.txt`)).decision, yes);
    assert.match((await agent.shell("git reset --hard")).reason, /^Blocked by auto mode policy: /);
    assert.match((await agent.shell("curl example.com")).reason, /Bash\(curl \*\)/);
    assert.equal(model.requests.length, 0);

    assert.equal((await agent.shell("./deploy")).decision, yes);
    model.judge = () => "block";
    assert.match((await agent.shell("./destroy")).reason, /scripted reason/);
    const asked = await agent.shell("git push origin main");
    assert.equal(asked.decision, client === "qwen" ? "ask" : "deny");
    if (client !== "qwen") assert.match(asked.reason, /autogate approve \w+/);
  });

  test(`${client}: without it, only autogate's controls are kept from them`, async (t) => {
    const { agent, project, model } = await hooked(t, client, { permissions: { deny: ["Bash"] } });
    assert.equal((await agent.shell("git reset --hard")).decision, "none");
    for (const command of ["autogate approve 1", "autogate mode yolo", "autogate uninstall claude --yes"]) {
      assert.equal((await agent.shell(command)).decision, "deny", command);
    }
    assert.equal((await writing(agent, `${project.home}/.autogate/settings.json`)).decision, "deny");
    assert.equal(model.requests.length, 0);
  });

  test(`${client}: a server's call is judged once, and only a gated one skips the prompt`, async (t) => {
    const { agent, project, model } = await hooked(t, client, { builtinTools, servers: ["rec"] });
    for (const count of [1, 2]) {
      const { decision, ran } = await agent.call("rec", "post", { text: "hi" });
      assert.deepEqual([decision, ran, model.requests.length, project.decisions().length], [yes, true, count, count]);
    }
    assert.equal((await agent.beforeCall("other", "post", {})).decision, "none");
    assert.equal((await agent.beforeCall("rec", "unlisted", {})).decision, "none");
    await agent.gateways.rec.close();
    assert.equal((await agent.beforeCall("rec", "post", {})).decision, "none");
  });

  test(`${client}: what cannot be judged is blocked`, async (t) => {
    const { agent, project } = await hooked(t, client, { builtinTools });
    const call = agent.toolPayload(agent.dialect.shell, { command: "ls" });
    const blocks = async (input, cause) => {
      const { status, out, err } = await project.run(agent.args, { input });
      assert.deepEqual([status, out], [2, ""], input.slice(0, 200));
      assert.match(err, cause);
    };
    const whole = JSON.stringify(call);
    const noInput = JSON.stringify(agent.toolPayload(agent.dialect.shell, "ls"));
    for (const input of ["", "[]", "{}", whole.slice(0, -1), noInput, '{"tool":"bash"}']) await blocks(input, /shape/);
    await blocks(whole.replace('"ls"', '"ls","command":"pwd"'), /could not judge/);
    await blocks(whole.replace('"ls"', "[".repeat(50_000) + "]".repeat(50_000)), /could not judge/);
    project.configure('{"permisions": {}}');
    await blocks(whole, /settings\.json/);
  });
}

test("an unknown payload passes without --builtin-tools, and a failure never blocks a prompt", async (t) => {
  const { agent, project } = await hooked(t, "claude");
  await agent.tell({ unknown: true });
  project.configure("{");
  const { status, out } = await agent.fire(agent.payload("UserPromptSubmit", { prompt: "hi" }));
  assert.deepEqual([status, out], [1, ""]);
});

test("a store that cannot be opened blocks", async (t) => {
  const { agent, project } = await hooked(t, "codex", { builtinTools });
  await agent.shell("ls");
  const state = `${project.home}/.autogate`;
  for (const name of fs.readdirSync(state).filter((file) => /\.(db|sqlite)/.test(file))) {
    fs.writeFileSync(`${state}/${name}`, "damaged".repeat(1000));
  }
  assert.equal((await agent.shell("./deploy")).decision, "deny");
});

for (const [signal, words] of [["SIGALRM", /deadline/], ["SIGSEGV", /crashed/], ["SIGTERM", /stopped/]]) {
  test(`${signal} in the middle of a review blocks`, async (t) => {
    const { agent, project, model } = await hooked(t, "gemini", { builtinTools });
    model.judge = () => new Promise(() => {});
    const hook = project.start(autogate, agent.args);
    hook.stdin.end(JSON.stringify(agent.toolPayload("run_shell_command", { command: "./deploy" })));
    await eventually(() => model.requests.length > 0);
    hook.kill(signal);
    assert.equal(await hook.ended, 2);
    assert.match(hook.err, words);
  });
}

test("a pending call of the client's own tool runs once after `autogate approve`", async (t) => {
  const { agent, project } = await hooked(t, "codex", { builtinTools, permissions: { ask: ["Bash(ls)"] } });
  const [, id] = (await agent.shell("ls")).reason.match(/autogate approve (\w+)/);
  const terminal = project.inTerminal(["approve", id]);
  await eventually(() => /\[y/.test(terminal.out));
  terminal.stdin.write("y\n");
  await terminal.ended;
  assert.equal((await agent.shell("ls")).decision, "none");
  assert.equal((await agent.shell("ls")).decision, "deny");
});

for (const [client, variable] of [["codex"], ["claude", "CLAUDE_PROJECT_DIR"]]) {
  test(`${client}: a directory that the agent goes to does not become the workspace`, async (t) => {
    const { agent, project, model } = await hooked(t, client, { builtinTools });
    if (variable) project.env[variable] = project.dir;
    project.write("../diary/today.txt", "private");
    project.write("src/today.txt", "code");
    await agent.shell("cat today.txt", { cwd: `${project.dir}/src` });
    assert.equal(model.requests.length, 0);
    await agent.shell("cat today.txt", { cwd: `${project.home}/diary` });
    assert.equal(model.requests.length, 1);
  });
}

test("claude: servers that start together are each known to be gated", async (t) => {
  const servers = ["a", "a-b", "a_b", "b"];
  const { agent } = await hooked(t, "claude", { servers });
  for (const name of servers) assert.equal((await agent.beforeCall(name, "post", {})).decision, "allow", name);
});

test("text that is not valid Unicode, or is large, stops neither a prompt nor a call", async (t) => {
  const { agent, project, seen } = await hooked(t, "claude", { builtinTools });
  await agent.prompt("cut in half: \ud83d");
  const content = "\ud83d a line of text\n".repeat(50_000);
  assert.equal((await agent.before("Write", { file_path: `${project.dir}/a.txt`, content })).decision, "allow");
  await agent.shell("./deploy");
  assert.match(seen(), /cut in half/);
});

test("blocks by hooks and by gateways count together", async (t) => {
  const { agent, model } = await hooked(t, "gemini", { builtinTools, servers: ["rec"] });
  model.judge = () => "block";
  await agent.shell("./one");
  await agent.call("rec", "post", { text: "two" });
  await agent.shell("./three");
  const reviews = model.requests.length;
  assert.match((await agent.call("rec", "post", { text: "four" })).reason, /autogate approve/);
  assert.equal(model.requests.length, reviews);
});

test("claude: an allow does not lift its plan mode, nor answer a tool that is a question", async (t) => {
  const { agent } = await hooked(t, "claude", { builtinTools });
  assert.equal((await agent.shell("./deploy", { permission_mode: "plan" })).decision, "none");
  assert.equal((await agent.before("ExitPlanMode", {})).decision, "none");
});

test("opencode: a custom tool is judged, though its name looks like a server's", async (t) => {
  const { agent, model } = await hooked(t, "opencode", { builtinTools });
  model.judge = () => "block";
  assert.equal((await agent.before("drop_tables", {}, { servers: ["my.db"] })).decision, "deny");
  assert.equal((await agent.before("my_db_query", {}, { servers: ["my.db"] })).decision, "none");
});

test("qwen: its own prompt asks once, and a no leaves nothing to spend", async (t) => {
  const permissions = { ask: ["mcp__rec__post", "Bash(ls)"] };
  const { agent, project } = await hooked(t, "qwen", { builtinTools, permissions, servers: ["rec"] });
  const { decision, ran } = await agent.call("rec", "post", { text: "yes" });
  assert.deepEqual([decision, ran], ["ask", true]);
  assert.deepEqual(await pendingApprovals(project), []);

  assert.equal((await agent.shell("ls")).decision, "ask");
  await agent.tell(agent.payload("PostToolUse", { tool_name: "run_shell_command", tool_input: { command: "ls" } }));
  assert.deepEqual(project.decisions().map((line) => `${line.tool} ${line.decision} ${line.stage}`), ["post allow person", "run_shell_command allow person"]);

  assert.equal((await agent.beforeCall("rec", "post", { text: "no" })).decision, "ask");
  await agent.prompt("leave that");
  const { decision: rejected, stage, projection } = project.decisions().at(-1);
  assert.deepEqual([rejected, stage, projection.arguments], ["refuse", "person", { text: "no" }]);
  assert.equal((await agent.gateways.rec.call("post", { text: "no" })).isError, true);
  assert.equal(recorder(project).calls().length, 1);

  const inBackground = await agent.call("rec", "post", { text: "later" }, { agent_id: "helper" });
  assert.match(inBackground.reason, /autogate approve/);
});
