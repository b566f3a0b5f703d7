import { once } from "node:events";
import { mkdtempDisposable } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Duplex } from "node:stream";

/** What takes the connections to each port of a sandbox's loopback. */
export type Ports = Map<number, (socket: Socket) => void>;

export function forwarded(ports: readonly number[]): Ports {
  return new Map(
    ports.map((port) => [
      port,
      (socket) => splice(socket, connect({ host: "127.0.0.1", port, allowHalfOpen: true })),
    ]),
  );
}

export function splice(inner: Duplex, outer: Duplex): void {
  inner.on("close", () => outer.destroy()).pipe(outer);
  outer.on("error", () => inner.destroy()).pipe(inner);
}

/** Serves each port on a Unix socket of that name while `work` runs. Each launch has its own. */
export async function withSockets<Result>(
  ports: Ports,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  // A socket's path may have 107 bytes, which the job's own folder can exceed.
  await using folder = await mkdtempDisposable(join(tmpdir(), "planloom-"));
  const open = new Set<Socket>();
  const servers = [...ports].map(([port, take]) =>
    createServer({ allowHalfOpen: true }, (socket) => {
      open.add(socket);
      take(socket.on("error", () => {}).on("close", () => open.delete(socket)));
    }).listen(join(folder.path, String(port))),
  );
  try {
    await Promise.all(servers.map((server) => once(server, "listening")));
    return await work(folder.path);
  } finally {
    for (const server of servers) server.close();
    for (const socket of open) socket.destroy();
  }
}
