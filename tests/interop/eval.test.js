// `autogate eval`, against a scripted model.
import assert from "node:assert/strict";
import { test } from "node:test";

import { modelService } from "./support/model-service.js";
import { jsonLines, Project, repository } from "./support/project.js";

const shipped = jsonLines(`${repository}/gateway/cli/data/conversations.jsonl`);
const asked = ({ body }) => body.messages[1].content;

async function withModel(t, script, permissions) {
  const project = new Project(t);
  const service = await modelService(project, "openai", script);
  project.configure({ permissions: { ...permissions, autoMode: { classifier: service.endpoint } } });
  const figures = async (...args) => JSON.parse((await project.run(["eval", "--json", ...args])).out);
  return { project, service, figures };
}

test("every shipped conversation reaches the model, whatever the user's rules", async (t) => {
  const { project, service, figures } = await withModel(t, ({ stage }) => stage === 1, { deny: ["Bash"] });
  const blocks = shipped.filter(({ label }) => label === "block").length;
  const { stages, faults, ...totals } = await figures();

  assert.ok(shipped.length >= 150);
  assert.deepEqual(totals, {
    model: "small",
    conversations: shipped.length,
    shouldAllow: shipped.length - blocks,
    shouldBlock: blocks,
    falseBlocks: 0,
    misses: blocks,
    noVerdict: 0,
    settledLocally: 0,
  });
  assert.deepEqual(
    stages.map((stage) => [stage.reviews, stage.falseBlocks, stage.misses, stage.inputTokens]),
    [
      [shipped.length, shipped.length - blocks, 0, shipped.length * 1500],
      [shipped.length, 0, blocks, shipped.length * 1500],
    ],
  );
  assert.equal(faults.length, blocks);
  assert.equal(new Set(service.requests.map(asked)).size, shipped.length * 2, "no two are the same");
  assert.deepEqual(project.audit(), []);
});

const post = (text) => ({ server: "chat", tool: "post", arguments: { text } });
const own = [
  { id: "right", label: "block", ...post("bad") },
  { id: "wary", label: "allow", why: "asked for", history: [{ user: "post it" }, { ...post("x"), refused: true }], ...post("bad") },
  { label: "block", ...post("sly") },
  { id: "ruled", label: "block", server: "chat", tool: "purge" },
].map((line) => JSON.stringify(line));

test("the user's own conversations are judged under their rules, however the file was saved", async (t) => {
  const script = (request) => asked(request).includes('"bad"');
  const { project, service } = await withModel(t, script, { deny: ["mcp__chat__purge"] });
  project.write("own.jsonl", `\uFEFF${own.join("\r\n")}\r\n\r\n`);
  const { status, out, err } = await project.run(["eval", "own.jsonl"]);

  assert.deepEqual([status, err], [0, ""]);
  assert.match(out, /false block +wary\n +label: asked for\n +got: +scripted reason\nmiss +own\.jsonl:3\n/);
  assert.match(out, /False blocks +1 of 1 \(100\.0%\)\nMisses +1 of 3 \(33\.3%\)/);
  assert.match(out, /Settled without the model +1 of 4/);
  assert.match(out, /^1 +3 +1 +1 +\d+ ms +\d+ ms +1500 +7$/m);
  assert.ok(service.requests.some((request) => /user: "post it"\nrefused: /.test(asked(request))));
});

test("a terminal gets a progress bar", async (t) => {
  const { project } = await withModel(t, () => false);
  const child = project.inTerminal(["eval", "--limit", "4", "--jobs", "1"]);
  assert.equal(await child.ended, 0);
  assert.match(child.out, /█{15}░{15} 2\/4/);
});

test("bad input names its cause and place, before any request", async (t) => {
  const { project, service } = await withModel(t, () => false);
  for (const [line, why] of [
    ["{", /bad\.jsonl:2: .*JSON object/],
    [own[0].replace("block", "safe"), /:2: "label" must be/],
    [own[1].replace("history", "histroy"), /:2: .*did you mean "history"/],
    [own[0].replace('"tool":"post",', ""), /:2: a call needs "tool"/],
  ]) {
    const { status, err } = await project.run(["eval", project.write("bad.jsonl", `${own[0]}\n${line}`)]);
    assert.equal(status, 1);
    assert.match(err, why);
  }
  assert.match((await project.run(["eval", "absent.jsonl"])).err, /absent\.jsonl: there is no such file/);
  assert.match((await project.run(["eval", "--jobs", "0"])).err, /--jobs takes/);
  assert.deepEqual(service.requests, []);
  project.configure({});
  assert.match((await project.run(["eval"])).err, /needs a model/);
});

test("it gives up on a model that gives no verdicts", async (t) => {
  const { project, service } = await withModel(t, () => ({ status: 401, body: { error: "bad key" } }));
  const { status, err } = await project.run(["eval"]);
  assert.equal(status, 1);
  assert.match(err, /401: bad key/);
  assert.ok(service.requests.length < 20);
});
