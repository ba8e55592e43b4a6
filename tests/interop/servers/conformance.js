// What the conformance suite's server scenarios call, on stdio: conformance.js session|stateless
import readline from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const stateless = process.argv[2] === "stateless";
const key = (name) => `io.modelcontextprotocol/${name}`;
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const notify = (what, params) => send({ method: `notifications/${what}`, params });
const failure = (code, message, data) => ({ error: { code, message, data } });

const text = (words) => ({ type: "text", text: words });
const said = (words) => ({ content: [text(words)] });
const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const image = { type: "image", mimeType: "image/png", data: png };
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "Embedded." } });
const spoken = (...parts) => ({ messages: parts.map((content) => ({ role: "user", content })) });

const form = (properties, message = "Please fill this in.") => ({
  method: "elicitation/create",
  params: { message, requestedSchema: { type: "object", properties } },
});
const field = (name, type = "string") => form({ [name]: { type } });
const sampling = (prompt) => ({
  method: "sampling/createMessage",
  params: { ...spoken(text(prompt)), maxTokens: 100 },
});
const roots = { method: "roots/list", params: {} };
const titled = ["a", "b"].map((value) => ({ const: value, title: value.toUpperCase() }));

const awaitedAnswers = new Map();
const listens = new Map();

/** Puts each round of questions as the era does, and ends with `finish(answers)`. */
async function interview({ inputResponses, requestState }, rounds, finish = said, keepsState = true) {
  if (!stateless) {
    const answers = [];
    for (const question of rounds.flatMap(Object.values)) {
      const id = `question-${awaitedAnswers.size}`;
      send({ id, ...question });
      answers.push(await new Promise((resolve) => awaitedAnswers.set(id, resolve)));
    }
    return finish(JSON.stringify(answers));
  }
  if (requestState !== undefined && !/^round \d$/.test(requestState)) throw failure(-32602, "altered state");
  let round = Number(requestState?.at(-1) ?? 0);
  if (Object.keys(rounds[round]).every((name) => inputResponses?.[name] instanceof Object)) round += 1;
  if (round === rounds.length) return finish(`state-ok ${JSON.stringify(inputResponses)}`);
  return { resultType: "input_required", inputRequests: rounds[round], ...(keepsState && { requestState: `round ${round}` }) };
}

async function inSteps(step) {
  for (const done of [0, 50, 100]) await sleep(20, step(done));
  return said("done");
}

function log(params) {
  const wanted = !stateless || params._meta[key("logLevel")];
  return inSteps((done) => wanted && notify("message", { level: "info", data: `${done}% done` }));
}

function announceChange(list) {
  if (!stateless) notify(`${list}/list_changed`);
  for (const [id, wanted] of listens) {
    if (wanted[`${list}ListChanged`]) notify(`${list}/list_changed`, { _meta: { [key("subscriptionId")]: id } });
  }
  return said("changed");
}

const declares = (params, capability) => capability in params._meta[key("clientCapabilities")];
const tools = {
  test_simple_text: () => said("This is a simple text response for testing."),
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [{ type: "audio", mimeType: "audio/wav", data: "UklGRg==" }] }),
  test_embedded_resource: () => ({ content: [embedded("test://embedded-resource")] }),
  test_multiple_content_types: () => ({ content: [text("Mixed:"), image, embedded("test://mixed")] }),
  test_error_handling: () => ({ ...said("It failed, as it should."), isError: true }),
  test_tool_with_logging: log,
  test_logging_tool: log,
  test_tool_with_progress: ({ _meta: { progressToken } = {} }) =>
    inSteps((progress) => progressToken !== undefined && notify("progress", { progressToken, progress, total: 100 })),
  test_sampling: (params) => interview(params, [{ it: sampling(params.arguments.prompt) }]),
  test_elicitation: (params) =>
    interview(params, [{ it: form({ username: { type: "string" }, email: { type: "string" } }, params.arguments.message) }]),
  test_elicitation_sep1034_defaults(params) {
    const it = form({
      name: { type: "string", default: "John Doe" },
      age: { type: "integer", default: 30 },
      score: { type: "number", default: 95.5 },
      status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
      verified: { type: "boolean", default: true },
    });
    return interview(params, [{ it }]);
  },
  test_elicitation_sep1330_enums(params) {
    const it = form({
      untitledSingle: { type: "string", enum: ["a", "b"] },
      titledSingle: { type: "string", oneOf: titled },
      legacyEnum: { type: "string", enum: ["a", "b"], enumNames: ["A", "B"] },
      untitledMulti: { type: "array", items: { type: "string", enum: ["a", "b"] } },
      titledMulti: { type: "array", items: { anyOf: titled } },
    });
    return interview(params, [{ it }]);
  },
  test_streaming_elicitation: () => said("nothing to ask"),
  test_missing_capability(params) {
    if (declares(params, "sampling")) return said("it is declared");
    throw failure(-32021, "needs sampling", { requiredCapabilities: { sampling: {} } });
  },
  test_trigger_tool_change: () => announceChange("tools"),
  test_trigger_prompt_change: () => announceChange("prompts"),
  test_mirrored_argument: () => said("mirrored"),
  test_input_required_result_elicitation: (params) => interview(params, [{ user_name: field("name") }], said, false),
  test_input_required_result_sampling: (params) => interview(params, [{ capital_question: sampling("Capital?") }], said, false),
  test_input_required_result_list_roots: (params) => interview(params, [{ client_roots: roots }], said, false),
  test_input_required_result_request_state: (params) => interview(params, [{ confirm: field("ok", "boolean") }]),
  test_input_required_result_tampered_state: (params) => interview(params, [{ confirm: field("ok", "boolean") }]),
  test_input_required_result_multiple_inputs: (params) =>
    interview(params, [{ user_name: field("name"), greeting: sampling("Greet me."), client_roots: roots }]),
  test_input_required_result_multi_round: (params) => interview(params, [{ step1: field("name") }, { step2: field("color") }]),
  test_input_required_result_capabilities: (params) =>
    interview(params, [{ it: declares(params, "elicitation") ? field("name") : sampling("Your name?") }]),
};
const properties = { test_mirrored_argument: { region: { type: "string", "x-mcp-header": "Region" } } };

const prompts = {
  test_simple_prompt: () => spoken(text("A simple prompt.")),
  test_prompt_with_arguments: ({ arguments: { arg1, arg2 } }) => spoken(text(`arg1='${arg1}', arg2='${arg2}'`)),
  test_prompt_with_embedded_resource: (params) => spoken(embedded(params.arguments.resourceUri), text("Read it.")),
  test_prompt_with_image: () => spoken(image, text("Look at it.")),
  test_input_required_result_prompt: (params) =>
    interview(params, [{ user_context: field("context") }], (words) => spoken(text(words)), false),
};

const resources = {
  "test://static-text": { mimeType: "text/plain", text: "Static text." },
  "test://static-binary": { mimeType: "image/png", blob: png },
  "test://watched-resource": { mimeType: "text/plain", text: "Watched." },
};

function read({ uri }) {
  const id = uri.match(/^test:\/\/template\/(.+)\/data$/)?.[1];
  const content = id ? { mimeType: "application/json", text: JSON.stringify({ id }) } : resources[uri];
  if (!content) throw failure(stateless ? -32602 : -32002, "no such resource", { uri });
  return { contents: [{ uri, ...content }] };
}

const cacheable = (result) => ({ ...result, ...(stateless && { ttlMs: 1000, cacheScope: "public" }) });
const listed = (things, more) => Object.keys(things).map((name) => ({ name, description: name, ...more?.(name) }));
const changing = { listChanged: true };
const capabilities = { tools: changing, prompts: changing, resources: { subscribe: true }, logging: {}, completions: {} };
const serverInfo = { name: "conformance", version: "1" };

const statelessMethods = {
  "server/discover": () =>
    cacheable({ supportedVersions: ["2026-07-28"], capabilities, _meta: { [key("serverInfo")]: serverInfo } }),
  "subscriptions/listen"({ notifications }, id) {
    listens.set(id, notifications);
    notify("subscriptions/acknowledged", { notifications, _meta: { [key("subscriptionId")]: id } });
    return new Promise(() => {});
  },
};
const sessionMethods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities, serverInfo }),
  "logging/setLevel": () => ({}),
  "resources/subscribe": () => ({}),
  "resources/unsubscribe": () => ({}),
};
const methods = {
  ...(stateless ? statelessMethods : sessionMethods),
  "tools/list": () =>
    cacheable({ tools: listed(tools, (name) => ({ inputSchema: { type: "object", properties: properties[name] } })) }),
  "tools/call": (params) => tools[params.name](params),
  "prompts/list": () => cacheable({ prompts: listed(prompts) }),
  "prompts/get": (params) => prompts[params.name](params),
  "resources/list": () => cacheable({ resources: listed(resources, (uri) => ({ uri })) }),
  "resources/templates/list": () =>
    cacheable({ resourceTemplates: [{ name: "data", uriTemplate: "test://template/{id}/data" }] }),
  "resources/read": (params) => cacheable(read(params)),
  "completion/complete": () => ({ completion: { values: ["paris"] } }),
};

readline.createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result: answer } = JSON.parse(line);
  if (!method) return awaitedAnswers.get(id)(answer);
  if (id === undefined) return listens.delete(params?.requestId);
  try {
    if (!methods[method]) throw failure(-32601, `no ${method} here`);
    send({ id, result: { ...(stateless && { resultType: "complete" }), ...(await methods[method](params, id)) } });
  } catch (thrown) {
    send({ id, ...(thrown.error ? thrown : failure(-32602, thrown.message)) });
  }
});
