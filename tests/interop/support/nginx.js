// A real nginx, which spreads requests over replicas.
import { freePort } from "./ports.js";
import { eventually, started } from "./project.js";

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
