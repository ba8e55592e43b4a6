// The cost of a call through each way into `serve`, to the same HTTP server.
import { certificateFor } from "../../interop/support/certificates.js";
import { scriptedIssuer } from "../../interop/support/issuer.js";
import { startRedis } from "../../interop/support/redis.js";
import { compare, httpUpstream, inProject, openLoad, rules, toolCall } from "../support/load.js";
import { printTable, rounded } from "../support/report.js";

await inProject(async (project) => {
  const upstream = await httpUpstream(project);
  const issuer = await scriptedIssuer(project);
  const redis = await startRedis(project);
  const { certificateFile, keyFile, caFile } = certificateFor(project);
  const key = "k".repeat(32);
  const bearer = (credential) => ({ headers: { Authorization: `Bearer ${credential}` } });
  const ways = {
    "session era": [{}, {}],
    "stateless era": [{}, { era: "stateless" }],
    TLS: [{ serve: { tls: { certificateFile, keyFile } } }, { caFile }],
    "API key": [{ auth: { apiKeys: [{ name: "bench", key }] } }, bearer(key)],
    "OIDC token": [{ auth: { oidc: issuer.settings } }, bearer(issuer.token())],
    Redis: [{ store: { redisUrl: redis.url } }, {}],
    "Redis, stateless era": [{ store: { redisUrl: redis.url } }, { era: "stateless" }],
    "a rate limit": [{ limits: { callsPerMinute: 100_000_000 } }, {}],
    "1,000 rules": [{ permissions: rules(1000) }, {}],
  };

  const loads = {};
  for (const [name, [settings, client]] of Object.entries(ways)) {
    const usual = { mcpServers: { bench: { url: upstream } }, permissions: rules(100) };
    const file = project.write(`${name}.json`, { ...usual, ...settings });
    const gateway = await project.serve(["--config", file], { AUTOGATE_HOME: `${project.root}/${name}` });
    loads[name] = await openLoad(project, { url: `${gateway.origin}/mcp`, ...client }, gateway.pid);
  }
  const direct = await openLoad(project, { url: upstream }, process.pid);

  const cpu = await compare(loads, "cpu", toolCall("echo"), 16, 400);
  const trips = await compare({ ...loads, direct }, "median", toolCall("echo"), 1, 200);
  const large = await compare(loads, "cpu", toolCall("text"), 4, 200);
  printTable(
    "Each way into serve",
    ["with", "CPU per small call, µs", "÷ the first", "delay added, µs", "CPU per 1 MiB result, ms"],
    Object.keys(loads).map((name) => [
      name,
      ...[cpu[name], cpu[name] / cpu["session era"], trips[name] - trips.direct, large[name] / 1000].map(rounded),
    ]),
  );
});
