// A real Redis, and a real nginx that spreads requests over replicas.
import { once } from "node:events";
import net from "node:net";

import { eventually } from "./project.js";

/** For programs that cannot pick a port themselves. */
export async function freePort() {
  const probe = net.createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

async function started(child, sign) {
  await eventually(() => {
    if (child.exitCode !== null) throw new Error(`${child.spawnfile} ended: ${child.out}${child.err}`);
    return sign.test(child.out + child.err);
  });
  return child;
}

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

/** The command line of an nginx that passes requests on `port` to each of `origins` in turn. */
export function nginxCommand(project, port, origins, { upstream = "", location = "" } = {}) {
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  const servers = origins.map((origin) => `server ${new URL(origin).host};`).join(" ");
  const configuration = project.write(
    `${project.root}/nginx.conf`,
    `daemon off;
     master_process off;
     pid ${project.root}/nginx.pid;
     error_log stderr notice;
     events {}
     http {
       access_log off;
       ${scratch.map((use) => `${use}_temp_path ${project.root}/nginx-${use};`).join("\n")}
       upstream replicas { ${servers} ${upstream} }
       server {
         listen 127.0.0.1:${port};
         location / {
           proxy_pass http://replicas;
           proxy_http_version 1.1;
           proxy_set_header Host $http_host;
           ${location}
         }
       }
     }`,
  );
  return ["/usr/sbin/nginx", "-e", "stderr", "-c", configuration];
}

/** Round-robin, request by request. Returns its origin. */
export async function startBalancer(project, origins) {
  const port = await freePort();
  const [command, ...args] = nginxCommand(project, port, origins, { location: "proxy_buffering off;" });
  await started(project.start(command, args), /getrlimit/);
  const origin = `http://127.0.0.1:${port}`;
  await eventually(() => fetch(`${origin}/healthz`).catch(() => null));
  return origin;
}
