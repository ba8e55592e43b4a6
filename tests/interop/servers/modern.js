// A server on the 2.x SDK. Run as a program, it speaks only the stateless era, on stdio.
import { fileURLToPath } from "node:url";

import { acceptedContent, inputRequired, McpServer, ResourceTemplate } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const said = (text) => ({ content: [{ type: "text", text }] });

export function modernServer() {
  const server = new McpServer({ name: "modern", version: "2" }, { instructions: "Be brief." });
  const sum = {
    title: "Sum",
    annotations: { readOnlyHint: true },
    inputSchema: z.object({ a: z.number(), b: z.number() }),
    outputSchema: z.object({ sum: z.number() }),
  };
  server.registerTool("sum", sum, ({ a, b }) =>
    a < 0 ? { ...said("no negative numbers"), isError: true } : { ...said(`${a + b}`), structuredContent: { sum: a + b } },
  );
  const echo = { inputSchema: z.object({ text: z.string(), region: z.string().optional().meta({ "x-mcp-header": "Region" }) }) };
  server.registerTool("echo", echo, ({ text }) => said(text));
  server.registerTool("greet", {}, ({ mcpReq }) => {
    const answer = acceptedContent(mcpReq.inputResponses, "who");
    if (answer) return said(`hello ${answer.name}`);
    const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
    return inputRequired({ inputRequests: { who: inputRequired.elicit({ message: "Your name?", requestedSchema }) } });
  });
  server.registerPrompt("review", { argsSchema: z.object({ code: z.string() }) }, ({ code }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Review ${code}` } }],
  }));
  const read = (uri) => ({ contents: [{ uri: uri.href, text: `at ${uri.href}` }] });
  server.registerResource("index", "note://index", {}, read);
  server.registerResource("note", new ResourceTemplate("note://n/{id}", { list: undefined }), {}, read);
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) serveStdio(modernServer, { legacy: "reject" });
