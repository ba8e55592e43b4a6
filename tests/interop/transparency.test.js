// Real clients get the same from real servers through the gateway as they do directly.
import assert from "node:assert/strict";
import { test } from "node:test";

import { CreateMessageRequestSchema, ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import { connect, eras } from "./support/clients.js";
import { packageProgram, Project, repository } from "./support/project.js";
import { everythingRemote, modernRemote } from "./support/remote.js";

const answer = () => ({ action: "accept", content: { name: "Ada" } });
const failure = (request) => request.then(assert.fail, ({ code }) => code);

function helpful(era) {
  const sample = ({ params }) => ({ model: "m", role: "assistant", content: params.messages[0].content });
  const prepare = (client) => {
    client.setRequestHandler(era === "session" ? CreateMessageRequestSchema : "sampling/createMessage", sample);
    client.setRequestHandler(era === "session" ? ListRootsRequestSchema : "roots/list", () => ({ roots: [] }));
  };
  return { era, answer, prepare, capabilities: { sampling: {}, roots: {} } };
}

/** Without what only one of the eras puts in a result. */
function comparable(results) {
  const ofOneEra = ["resultType", "ttlMs", "cacheScope", "io.modelcontextprotocol/serverInfo", "execution"];
  return JSON.parse(JSON.stringify(results), (key, value) =>
    ofOneEra.includes(key) || (key === "_meta" && Object.keys(value).length === 0) ? undefined : value,
  );
}

async function useEverything(client, era) {
  const progress = [];
  const slowly = { name: "trigger-long-running-operation", arguments: { duration: 0.1, steps: 3 } };
  // The stateless SDK reports a round of input, such as for the roots, as a step with no total.
  const following = { onprogress: (step) => step.total && progress.push(step) };
  const { resources } = await client.listResources();
  return {
    server: [client.getServerVersion(), client.getInstructions()],
    tools: (await client.listTools()).tools,
    prompts: await client.listPrompts(),
    resources,
    templates: await client.listResourceTemplates(),
    document: await client.readResource({ uri: resources[0].uri }),
    prompt: await client.getPrompt({ name: "args-prompt", arguments: { city: "Köln" } }),
    completion: await client.complete({
      ref: { type: "ref/prompt", name: "completable-prompt" },
      argument: { name: "department", value: "S" },
    }),
    echo: await client.call("echo", { message: `"\\\n\u0000😀${"€".repeat(100_000)}` }),
    sum: await client.call("get-sum", { a: 0.1, b: 1e21 }),
    invalid: await client.call("get-sum", { a: "one" }),
    image: await client.call("get-tiny-image"),
    annotated: await client.call("get-annotated-message", { messageType: "error", includeImage: true }),
    links: await client.call("get-resource-links", { count: 2 }),
    structured: await client.call("get-structured-content", { location: "Chicago" }),
    sampled: await client.call("trigger-sampling-request", { prompt: "hi" }),
    elicited: await client.call("trigger-elicitation-request"),
    slow: await (era === "session" ? client.callTool(slowly, undefined, following) : client.callTool(slowly, following)),
    // The SDKs drop progress that they read together with the result.
    progress: progress.every((step, index) => step.progress === index + 1 && step.total === 3),
    unknownPrompt: await failure(client.getPrompt({ name: "none" })),
  };
}

for (const transport of ["stdio", "streamableHttp", "sse"]) {
  test(`server-everything on ${transport}`, async (t) => {
    const project = new Project(t, { tools: { approvalMode: "yolo" } });
    const command = packageProgram("mcp-server-everything");
    const url = transport === "stdio" ? undefined : (await everythingRemote(project, transport)).url;
    const direct = await connect(project, { ...helpful("session"), command, url });
    const expected = await useEverything(direct, "session");
    assert.match(expected.elicited.content[1].text, /Ada/);

    const args = url ? ["--url", url] : ["--", command];
    const through = async (era) => useEverything(await connect(project, { ...helpful(era), args }), era);
    assert.deepEqual(await through("session"), expected);
    // The stateless era has no way to call a tool that requires a task.
    const tools = expected.tools.filter(({ execution }) => execution?.taskSupport !== "required");
    assert.deepEqual(comparable(await through("stateless")), comparable({ ...expected, tools }));
  });
}

const useModern = async (client) => ({
  server: [client.getServerVersion(), client.getInstructions()],
  tools: await client.listTools(),
  prompts: await client.listPrompts(),
  resources: await client.listResources(),
  templates: await client.listResourceTemplates(),
  note: await client.readResource({ uri: "note://n/7" }),
  prompt: await client.getPrompt({ name: "review", arguments: { code: "x" } }),
  sum: await client.call("sum", { a: 1, b: 2 }),
  errorDespiteTheSchema: await client.call("sum", { a: -1, b: 2 }),
  mirrored: await client.call("echo", { text: "x".repeat(500_000), region: " süd " }),
  greeting: await client.call("greet"),
  unknownResource: await failure(client.readResource({ uri: "note://none" })),
});

for (const transport of ["stdio", "HTTP"]) {
  test(`a stateless server on ${transport}`, async (t) => {
    const project = new Project(t, { tools: { approvalMode: "yolo" } });
    const script = `${repository}/tests/interop/servers/modern.js`;
    const url = transport === "stdio" ? undefined : (await modernRemote(project, { legacy: "reject" })).url;
    const direct = await connect(project, { era: "stateless", answer, command: process.execPath, args: [script], url });
    const expected = comparable(await useModern(direct));
    assert.equal(expected.greeting.content[0].text, "hello Ada");

    const args = url ? ["--url", url] : ["--", process.execPath, script];
    for (const era of eras) {
      assert.deepEqual(comparable(await useModern(await connect(project, { era, answer, args }))), expected);
    }
  });
}
