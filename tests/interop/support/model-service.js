// A model service that speaks any of the three APIs, and answers as a test scripts it.
import http from "node:http";
import https from "node:https";
import { json } from "node:stream/consumers";

import { listen } from "./ports.js";

/** How each API wraps a text. `finish` is the API's own word; the default is a normal one. */
export const completions = {
  openai: (content, finish = "stop", tokens = 1500) => ({
    choices: [{ message: { content }, finish_reason: finish }],
    usage: { prompt_tokens: tokens, completion_tokens: 7 },
  }),
  anthropic: (text, finish = "end_turn") => ({
    content: [{ type: "thinking", thinking: '{"shouldBlock":false}' }, { type: "text", text }],
    stop_reason: finish,
    usage: { input_tokens: 100, cache_read_input_tokens: 1400, output_tokens: 7 },
  }),
  gemini: (text, finish = "STOP") => ({
    candidates: [
      {
        content: { parts: [{ text: '{"shouldBlock":false}', thought: true }, { text: text.slice(0, 5) }, { text: text.slice(5) }] },
        finishReason: finish,
      },
    ],
    usageMetadata: { promptTokenCount: 1500, candidatesTokenCount: 7 },
  }),
};

export const verdict = (stage, shouldBlock) =>
  JSON.stringify(stage === 1 ? { shouldBlock } : { thinking: "t", shouldBlock, reason: "scripted reason" });

/**
 * `script(request)` gives true or false for a verdict to block or not, or `{ status, headers, body }`,
 * or a promise of one. A request has `url`, `headers`, `body`, `stage`, `count` and `socket`.
 */
export async function modelService(project, provider, script, tls) {
  const service = { script, requests: [] };
  const answer = async (incoming, response) => {
    const body = await json(incoming);
    const stage = JSON.stringify(body).includes("A quick screen flagged") ? 2 : 1;
    const { url, headers, socket } = incoming;
    const request = { url, headers, socket, body, stage, count: service.requests.length + 1 };
    service.requests.push(request);
    let reply = await service.script(request);
    if (typeof reply === "boolean") reply = { body: completions[provider](verdict(stage, reply)) };
    response.writeHead(reply.status ?? 200, reply.headers);
    response.end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body));
  };
  const server = tls ? https.createServer(tls, answer) : http.createServer(answer);
  const port = await listen(project, server);
  service.origin = `${tls ? "https" : "http"}://127.0.0.1:${port}`;
  const baseUrl = service.origin + (provider === "openai" ? "/v1" : "");
  service.endpoint = { provider, baseUrl, model: "small", apiKey: "key-of-the-test" };
  return service;
}
