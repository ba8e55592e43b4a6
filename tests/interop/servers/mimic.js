// A session-era stdio server that says whatever it is told to, byte for byte: mimic.js [LOG]
import { once } from "node:events";
import fs from "node:fs";
import readline from "node:readline";

const [log] = process.argv.slice(2);
const write = (text) => process.stdout.write(`${text}\n`) || once(process.stdout, "drain");
const send = (message) => write(JSON.stringify({ jsonrpc: "2.0", ...message }));
const said = (text) => ({ content: [{ type: "text", text }] });
const awaitedAnswers = new Map();
const held = [];
process.stdout.setMaxListeners(0);

const tools = {
  echo: ({ text }) => said(text),
  /** Shows the request as it arrived. */
  reflect: (_, { line }) => said(line),
  /** Prints `text`, with the request's id in place of `$ID`. */
  print: ({ text }, { id }) => void write(text.replaceAll("$ID", JSON.stringify(id))),
  /** Answers only after `release`. */
  hold: ({ text }) => new Promise((resolve) => held.push(() => resolve(said(text)))),
  release: () => said(`${held.splice(0).map((answer) => answer()).length} released`),
  large: ({ bytes }) => said("x".repeat(bytes)),
  async ask({ request }, { id }) {
    send({ id: `ask-${id}`, ...request });
    return said(await new Promise((resolve) => awaitedAnswers.set(`ask-${id}`, resolve)));
  },
  async flood({ count, bytes }, { progressToken }) {
    const message = "x".repeat(bytes);
    for (let progress = 1; progress <= count; progress++) {
      await send({ method: "notifications/progress", params: { progressToken, progress, message } });
      if (progress % 100 === 0) await new Promise(setImmediate);
    }
    return said("flooded");
  },
};
for (let index = 0; index < Number(process.env.MORE_TOOLS); index++) tools[`a_further_tool_number_${index}`] = tools.echo;

const unusual = {
  title: "Mimic",
  annotations: { readOnlyHint: false, vendorHint: 1 },
  outputSchema: { type: "object", properties: { n: { type: "number" } }, required: ["n"] },
  icons: [{ src: "data:," }],
  _meta: { "example.com/key": [] },
  vendorField: null,
};
const inputSchema = { type: "object", description: "As long as real ones are. ".repeat(20) };
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true }, logging: {} },
    serverInfo: { name: "mimic", version: "1" },
  }),
  "tools/list": () => ({
    tools: Object.keys(tools).map((name) => ({ name, inputSchema, ...(name === "print" && unusual) })),
  }),
  "tools/call": (params, request) => (tools[params.name] ?? tools.echo)(params.arguments, { ...request, ...params._meta }),
  "vendor/reflect": (_, { line }) => ({ line }),
};

readline.createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (log) fs.appendFileSync(log, `${JSON.stringify({ id, method, params, pid: process.pid })}\n`);
  if (!method) return awaitedAnswers.get(id)?.(line);
  if (id === undefined) return;
  const listing = method === "tools/list" && process.env.LISTING;
  if (listing) return listing === "never" || send({ id, ...JSON.parse(listing) });
  if (!methods[method]) return send({ id, error: { code: -32601, message: `no ${method} here`, data: { method } } });
  const result = await methods[method](params, { id, line });
  if (result) send({ id, result });
});
