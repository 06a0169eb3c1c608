import { Duplex } from "node:stream";
import pg from "pg";

/** Gives PGlite some bytes of the Postgres wire protocol, and resolves with its answer. Calls are served in order. */
export type Exchange = (bytes: Uint8Array) => Promise<Uint8Array>;

const TERMINATE = "X".charCodeAt(0);
const RESET = Buffer.from("Q\0\0\0\x1dROLLBACK; DEALLOCATE ALL\0", "latin1");

/** What pg takes for a socket. */
function wireTo(exchange: Exchange): Duplex {
  const send = (bytes: Buffer, done: (error?: Error) => void): void => {
    if (bytes[0] === TERMINATE) done();
    else
      exchange(bytes).then((answer) => {
        if (answer.length > 0) wire.push(answer);
        done();
      }, done);
  };
  const wire = new Duplex({
    read() {},
    writev: (writes, done) => send(Buffer.concat(writes.map(({ chunk }) => chunk)), done),
    final(done) {
      wire.push(null);
      done();
    },
  });
  // Every connection is the same session, so the transaction and statements that a dropped one left are ended here.
  const connect = (): Promise<unknown> =>
    exchange(RESET).then(
      () => wire.emit("connect"),
      (error) => wire.destroy(error),
    );
  const ignore = (): void => {};
  return Object.assign(wire, { connect, setNoDelay: ignore, setKeepAlive: ignore, ref: ignore, unref: ignore });
}

/** A real pool of one connection, with no port or socket, so that one code path serves both databases. */
export function pglitePool(exchange: Exchange): pg.Pool {
  return new pg.Pool({
    max: 1,
    idleTimeoutMillis: 0,
    connectionTimeoutMillis: 30_000,
    user: "postgres",
    database: "postgres",
    ssl: false,
    stream: () => wireTo(exchange),
  });
}
