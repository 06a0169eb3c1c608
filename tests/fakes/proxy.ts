import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";

export type FakeProxy = {
  url: string;
  /** `CONNECT host:port` or `GET http://host/path`, as asked. */
  asked: string[];
  close(): Promise<void>;
};

/** An HTTP proxy that leads to one loopback port, whatever it is asked for. `login` is `user:password`. */
export async function startProxy(port: number, login?: string): Promise<FakeProxy> {
  const asked: string[] = [];
  const sockets = new Set<Socket>();
  const expected = login && `Basic ${Buffer.from(login).toString("base64")}`;
  const server = createServer((request, response) => {
    const { "proxy-authorization": given, ...headers } = request.headers;
    asked.push(`${request.method} ${request.url}`);
    if (given !== expected) return void response.writeHead(407).end();
    const { pathname, search } = new URL(request.url ?? "");
    const options = { host: "127.0.0.1", port, method: request.method, path: pathname + search, headers };
    const onward = forward(options, (reply) => reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)));
    request.pipe(onward.on("error", () => response.destroy()));
  });
  server.on("connection", (socket) => sockets.add(socket));
  server.on("connect", (request, client) => {
    asked.push(`CONNECT ${request.url}`);
    client.on("error", () => client.destroy());
    if (request.headers["proxy-authorization"] !== expected) return void client.end("HTTP/1.1 407 Login\r\n\r\n");
    const onward = connect(port, "127.0.0.1", () => {
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      client.pipe(onward).pipe(client);
    });
    sockets.add(onward.on("error", () => client.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = async (): Promise<void> => {
    for (const socket of sockets) socket.destroy();
    await new Promise((resolve) => server.close(resolve));
  };
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, asked, close };
}
