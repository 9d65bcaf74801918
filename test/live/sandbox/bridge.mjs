// Runs inside the sandbox: node bridge.mjs SOCKET PORT COMMAND…
// It offers the model server's socket on a loopback port, since agents only speak TCP, and then runs the agent.
import { spawn } from 'node:child_process';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const [socket, port, program, ...args] = process.argv.slice(2);

createServer((client) => pipeline(client, connect(socket), client, () => {})).listen(Number(port), '127.0.0.1', () => {
  spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
});
