// Preloaded into Node servers that would listen on every address: it keeps them on this machine.
const server = Object(require("node:net").Server.prototype);

// Giving `listen` a host would make it bind later, and some callers ask for the port at once.
const bind = server._listen2;

/**
 * @this {import("node:net").Server}
 * @param {unknown} _host
 * @param {number} port
 * @param {unknown} _family
 * @param {...unknown} rest
 */
function bindLoopback(_host, port, _family, ...rest) {
  this.once("listening", () => console.log(`port ${Object(this.address()).port}`));
  return bind.call(this, "127.0.0.1", port, 4, ...rest);
}

server._listen2 = bindLoopback;
