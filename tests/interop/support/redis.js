// A real Redis.
import { freePort } from "./ports.js";
import { started } from "./project.js";

/** `stop` kills it, and `start` brings it back on its port: empty, unless `args` make it persist. */
export async function startRedis(project, args = []) {
  const port = await freePort();
  const options = ["--port", `${port}`, "--bind", "127.0.0.1", "--dir", project.root, "--save", ""];
  let child;
  const redis = {
    url: `redis://127.0.0.1:${port}`,
    async start() {
      child = await started(project.start("redis-server", [...options, ...args]), /Ready to accept/);
    },
    command: (...words) => project.start("redis-cli", ["-p", `${port}`, ...words]).ended,
    signal: (name) => child.kill(name),
    async stop() {
      child.kill("SIGKILL");
      await child.ended;
    },
  };
  await redis.start();
  return redis;
}
