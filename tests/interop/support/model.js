// A scripted OpenAI-compatible service.
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";

/**
 * `judge({ text, stage })` gives "allow", "block", "nonsense" or "error", or a promise of one, and
 * can be replaced later. `requests` lists what it was sent; `settings` goes under `autoMode`.
 */
export async function scriptedModel(project, judge = () => "allow") {
  const model = { judge, requests: [] };
  const server = http.createServer(async (request, response) => {
    const body = await json(request);
    const text = body.messages.map(({ content }) => content).join("\n");
    const stage = body.response_format?.json_schema?.schema.properties.reason ? 2 : 1;
    model.requests.push({ text, stage, body });
    const finding = await model.judge({ text, stage });
    const shouldBlock = finding === "block";
    const verdict =
      stage === 1 ? { shouldBlock } : { thinking: "scripted", shouldBlock, reason: "scripted reason" };
    const content = finding === "nonsense" ? "Sure, go ahead!" : JSON.stringify(verdict);
    response.writeHead(finding === "error" ? 401 : 200, { "content-type": "application/json" });
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  project.onEnd(() => server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  model.settings = { classifier: { provider: "openai", baseUrl, model: "scripted" } };
  return model;
}
