// The model that drives a client: one scripted tool call per request, in that client's own API.
import http from "node:http";
import { text } from "node:stream/consumers";

import { listen } from "../interop/support/ports.js";

const named = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;

function anthropic(call, id) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [content_block, delta] = call
    ? [{ type: "tool_use", id, name: call.name, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(call.input) }]
    : [{ type: "text", text: "" }, { type: "text_delta", text: "done" }];
  return [
    named("message_start", { message: { id, type: "message", role: "assistant", model: "mock", content: [], usage } }),
    named("content_block_start", { index: 0, content_block }),
    named("content_block_delta", { index: 0, delta }),
    named("content_block_stop", { index: 0 }),
    named("message_delta", { delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage }),
    named("message_stop"),
  ];
}

function responses(call, id) {
  const item = call
    ? { type: "function_call", call_id: id, namespace: call.namespace, name: call.name, arguments: JSON.stringify(call.input) }
    : { type: "message", id, role: "assistant", content: [{ type: "output_text", text: "done" }] };
  return [
    named("response.created", { response: { id } }),
    named("response.output_item.done", { item }),
    named("response.completed", { response: { id } }),
  ];
}

function chat(call, id) {
  const request = call && { index: 0, id, type: "function", function: { name: call.name, arguments: JSON.stringify(call.input) } };
  const chunk = (delta, finish_reason) =>
    data({ id, object: "chat.completion.chunk", model: "mock", choices: [{ index: 0, delta, finish_reason }] });
  return [
    chunk({ role: "assistant", ...(call ? { tool_calls: [request] } : { content: "done" }) }, null),
    chunk({}, call ? "tool_calls" : "stop"),
    "data: [DONE]\n\n",
  ];
}

function gemini(call) {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: "done" };
  return [data({ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] })];
}

const apis = [
  [/\/messages(\?|$)/, anthropic],
  [/\/responses$/, responses],
  [/\/chat\/completions$/, chat],
  [/:streamGenerateContent/, gemini],
];

/**
 * `script` is an async generator of `{ name, input }`, or of nothing for a plain answer. Each
 * `yield` gives the text of the client's next request, which holds the call's result. `strays` lists
 * the requests for other paths.
 */
export async function agentModel(project, script) {
  const model = { finished: false, strays: [] };
  let count = 0;
  const server = http.createServer(async (request, response) => {
    const body = await text(request);
    const api = apis.find(([path]) => path.test(request.url))?.[1];
    if (!api) {
      model.strays.push(request);
      return response.writeHead(404).end();
    }
    let call;
    if (JSON.parse(body).tools?.length > 0) {
      const step = await script.next(body).catch((error) => void (model.failure = error));
      call = step?.value;
      model.finished ||= step?.done;
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(api(call, `call_${++count}`).join(""));
  });
  const port = await listen(project, server);
  model.url = `http://127.0.0.1:${port}`;
  return model;
}
