// Start `web3sentinel serve`, and connect to it. It ends by itself when this process does.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

const { version } = require("../package.json") as { version: string };
const ADVICE = "Install it with pip, or set WEB3SENTINEL_COMMAND to its path.";

function commandFrom(folder: string): string {
  const local = join(folder, ".venv", "bin", "web3sentinel");
  if (existsSync(local)) return local;
  return dirname(folder) === folder ? "web3sentinel" : commandFrom(dirname(folder));
}

export async function startServer(): Promise<{ socket: Socket; stop: () => Promise<void> }> {
  const command = process.env.WEB3SENTINEL_COMMAND || commandFrom(process.cwd());
  const child = spawn(command, ["serve", "--until-eof"], { stdio: ["pipe", "pipe", "inherit"] });
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("exit", (code) => resolve(`it exited with ${code}`));
  });
  const greeting = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  if (typeof greeting === "string") throw new Error(`web3sentinel did not start: ${greeting}. ${ADVICE}`);
  const server = JSON.parse(greeting[0]);
  if (server.version !== version) {
    child.stdin.end();
    throw new Error(`${command} is version ${server.version}, and this client is ${version}. Install the same of both.`);
  }
  const socket = connect({ host: "127.0.0.1", port: server.port, noDelay: true });
  socket.write(`${server.token}\n`);
  async function stop() {
    socket.end();
    child.stdin.end();
    await ended;
  }
  return { socket, stop };
}
