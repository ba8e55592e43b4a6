// A stdio server with prompts and resources that say who served them: library.js NAME
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as types from "@modelcontextprotocol/sdk/types.js";

const [name] = process.argv.slice(2);
const capabilities = { tools: {}, prompts: {}, resources: { subscribe: true }, completions: {}, logging: {} };
const server = new Server({ name, version: "1" }, { capabilities, instructions: `Ask ${name}.` });
const on = (request, handler) => server.setRequestHandler(types[`${request}RequestSchema`], handler);
const inputSchema = { type: "object" };

on("ListTools", ({ params }) =>
  params?.cursor === undefined
    ? { tools: [{ name: "dot.name", inputSchema, annotations: { readOnlyHint: true, openWorldHint: false } }], nextCursor: "" }
    : { tools: [{ name: "malformed", inputSchema: {} }, { name: "x".repeat(80), inputSchema }] },
);
on("CallTool", ({ params }) => ({ content: [{ type: "text", text: `${name} ran ${params.name}` }] }));
on("ListPrompts", () => ({ prompts: [{ name: "greet" }] }));
on("GetPrompt", ({ params }) => ({ description: `${name} ${params.name}`, messages: [] }));
on("ListResources", () => ({ resources: [{ name: "index", uri: `${name}://index` }] }));
on("ListResourceTemplates", () => ({ resourceTemplates: [{ name: "page", uriTemplate: `${name}://page/{id}` }] }));
on("ReadResource", ({ params: { uri } }) => {
  if (uri.startsWith("unlisted:") && !uri.includes(name)) throw new types.McpError(-32002, "not mine");
  return { contents: [{ uri, text: `from ${name}` }] };
});
on("Complete", ({ params: { ref } }) => ({ completion: { values: [`${name} ${ref.name ?? ref.uri}`] } }));
on("Subscribe", ({ params: { uri } }) => {
  setImmediate(() => server.sendResourceUpdated({ uri }));
  return {};
});
on("SetLevel", ({ params: { level } }) => {
  setImmediate(() => server.notification({ method: "notifications/message", params: { level, data: name } }));
  return {};
});
await server.connect(new StdioServerTransport());
