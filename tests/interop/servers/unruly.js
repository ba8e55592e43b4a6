// A stdio server that misbehaves as told: unruly.js [stubborn] [chatty]
// It notes its start in the file STARTS, and gives back the very bytes of a call's arguments.
import fs from "node:fs";
import readline from "node:readline";

const has = (habit) => process.argv.includes(habit);
fs.appendFileSync(process.env.STARTS, `${JSON.stringify({ pid: process.pid })}\n`);
if (has("stubborn")) {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
}
if (has("chatty")) process.stdout.write("\uFEFFStarting up...\r\n\n");

const tool = (name) => `{"name":"${name}","inputSchema":{"type":"object"}}`;
const rich =
  '{"name":"rich","title":"Rich","inputSchema":{"type":"object","properties":{"n":{"maximum":1.0e3}}},' +
  '"outputSchema":{"type":"object","required":["n"]},"annotations":{"readOnlyHint":true,"x-own":1.0},' +
  '"icons":[{"src":"data:,"}],"_meta":{"a/b":12345678901234567890123},"x-future":null}';
const tools = {
  mirror: (line) => `{"content":[],"structuredContent":${line.match(/"arguments":(.*)\}\}$/s)[1]}}`,
  large: (line) => `{"content":[{"type":"text","text":"${"x".repeat(JSON.parse(line).params.arguments.size)}"}]}`,
  rich: () => '{"content":[{"type":"text","text":"no such row"}],"isError":true}',
  last() {
    setImmediate(() => process.exit());
    return '{"content":[]}';
  },
  pid: () => `{"content":[{"type":"text","text":"${process.pid}"}]}`,
  noise() {
    for (let line = 0; line < 2000; ++line) console.error("x".repeat(100));
    return '{"content":[]}';
  },
};
const methods = {
  initialize: () => '{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"unruly","version":"1"}}',
  "tools/list": () => `{"tools":[${Object.keys(tools).map((name) => (name === "rich" ? rich : tool(name)))}]}`,
  "tools/call": (line, { name }) => tools[name](line),
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const outcome = methods[method] ? `"result":${methods[method](line, params)}` : '"error":{"code":-32601,"message":"no"}';
  process.stdout.write(`${has("chatty") ? "working\r\n" : ""}{"jsonrpc":"2.0","id":${id},${outcome}}${has("chatty") ? "\r" : ""}\n`);
});
