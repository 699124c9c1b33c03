// Runs Playwright's driver for one client after another. drivers.py says why.
const { openSync, constants } = require("fs");
const net = require("net");
const { createInterface } = require("readline");

const [home, listener, owner] = process.argv.slice(2);
const exit = process.exit.bind(process);
let turn = Promise.resolve();

function serve(line, { pid, cwd, env }) {
  const pipe = (name, number, mode, options) => {
    const fd = openSync(`/proc/${pid}/fd/${number}`, mode | constants.O_NONBLOCK);
    const value = new net.Socket({ fd, ...options }).on("error", () => {});
    Object.defineProperty(process, name, { value, configurable: true });
    return value;
  };
  return new Promise((done) => {
    process.chdir(cwd);
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, env);
    const input = pipe("stdin", 0, constants.O_RDONLY, { writable: false });
    const output = pipe("stdout", 1, constants.O_WRONLY, { readable: false });
    line.on("close", () => input.destroy());
    // An earlier client's timer may call this too.
    process.exit = () => input.destroyed && done(output.destroy());
    process.argv = [process.argv[0], `${home}/cli.js`, "run-driver"];
    if (require.cache[process.argv[1]]) require(`${home}/lib/utilsBundle`).program.parse(process.argv);
    else require(process.argv[1]);
  });
}

require(`${home}/lib/coreBundle`); // now, since it notes the temporary folder, and a client may delete its own
process.setMaxListeners(0);
net
  .createServer((line) => {
    createInterface({ input: line })
      .on("error", () => {})
      .once("line", (text) => {
        const end = () => line.destroy();
        turn = turn.then(() => serve(line, JSON.parse(text))).then(end, end);
      });
  })
  .listen({ fd: Number(listener) });
setInterval(() => {
  try {
    process.kill(Number(owner), 0);
  } catch {
    exit();
  }
}, 1000);
