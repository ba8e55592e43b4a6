// For `node --import`: keeps a server that would listen on every interface to loopback, and prints
// its port. It takes PORT=0 to mean any.
import net from "node:net";

const { listen } = net.Server.prototype;
net.Server.prototype.listen = function (port, callback) {
  this.once("listening", () => console.error(`on loopback port ${this.address().port}.`));
  return listen.call(this, Number(port), "127.0.0.1", callback);
};
