// Listening on loopback.
import { once } from "node:events";
import net from "node:net";

/** Has an HTTP or HTTPS `server` listen until the project ends, and gives its port. */
export async function listen(project, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  project.onEnd(() => server.close().closeAllConnections());
  return server.address().port;
}

/** For programs that cannot pick a port themselves. */
export async function freePort() {
  const probe = net.createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}
