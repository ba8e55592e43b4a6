// A scripted OpenAI-compatible service, for tests that care only about its verdicts.
import { modelService, verdict } from "./model-service.js";

/**
 * `judge({ text, stage })` gives "allow", "block", "nonsense" or "error", or a promise of one, and
 * can be replaced later. `requests` lists what it was sent; `settings` goes under `autoMode`.
 */
export async function scriptedModel(project, judge = () => "allow") {
  const model = { judge, requests: [] };
  const service = await modelService(project, "openai", async ({ body, stage }) => {
    const text = body.messages.map(({ content }) => content).join("\n");
    model.requests.push({ text, stage, body });
    const finding = await model.judge({ text, stage });
    const content = finding === "nonsense" ? "Sure, go ahead!" : verdict(stage, finding === "block");
    return { status: finding === "error" ? 401 : 200, body: { choices: [{ message: { content }, finish_reason: "stop" }] } };
  });
  model.settings = { classifier: { provider: "openai", baseUrl: service.endpoint.baseUrl, model: "scripted" } };
  return model;
}
