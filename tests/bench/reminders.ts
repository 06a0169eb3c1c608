import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer, type TestServer } from "../support/server";
import { printFigures, quantile } from "./figures";
import { seedRules } from "./seed";

const RULES = 100_000;
/** The users whose reminders take turns in the cases of many users. One more has the other cases. */
const CROWD = 200;
/** In each case: 20 seconds of 50 a second. */
const SAMPLES = 1_000;
const SECOND = 1_000;
const POLL_MS = 50;
const PATIENCE_MS = 40_000;

const together = (n: number) => Math.floor(n / 50) * SECOND;
const evenly = (n: number) => (n * SECOND) / 50;
const inTurn = (n: number) => 1 + (n % CROWD);
/** Each begins at `from` seconds, when the one before it should be long done. */
const CASES = [
  { name: "One user, 50 at once each second", from: 0, userOf: () => 0, timeOf: together },
  { name: "One user, one every 20 ms", from: 23, userOf: () => 0, timeOf: evenly },
  { name: "Many users, 50 at once each second", from: 46, userOf: inTurn, timeOf: together },
  { name: "Many users, one every 20 ms", from: 86, userOf: inTurn, timeOf: evenly },
];

const reminders = CASES.flatMap(({ name, from, userOf, timeOf }, index) =>
  Array.from({ length: SAMPLES }, (_, n) => ({
    ...{ name, user: userOf(n), text: `Reminder ${index}.${n}` },
    afterMs: from * SECOND + timeOf(n),
  })),
);

/** When each text was first read over HTTP, and when first as sent. */
const times = { seen: new Map<string, number>(), sent: new Map<string, number>() };
const faults: unknown[] = [];
const leaving = new AbortController();
/** How to read again each outbox that showed a message not yet sent, oldest first. */
const unsent = new Set<() => Promise<void>>();

/** The outbox sends no event. One request at a time asks after it, since a crowd of pollers would be the load. */
async function pollUnsent() {
  while (!leaving.signal.aborted) {
    const [oldest] = unsent;
    await oldest?.();
    if (!oldest || unsent.has(oldest)) await sleep(POLL_MS);
  }
}

/** Like an open page: it holds the user's event stream, and fetches again on each change. */
async function openPage(url: string, token: string, limit: number) {
  const get = async (path: string, signal?: AbortSignal) => {
    const response = await fetch(`${url}/api/v1${path}`, { headers: { authorization: `Bearer ${token}` }, signal });
    if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
    return response;
  };
  /** The texts that it has seen and that are not yet sent, oldest first. */
  let waiting: string[] = [];
  const all: string[] = [];

  async function read(offset: number): Promise<string[]> {
    const { data } = await (await get(`/outbox?limit=${limit}&offset=${offset}`)).json();
    for (const { text, state } of data) if (state === "sent" && !times.sent.has(text)) times.sent.set(text, Date.now());
    return data.map(({ text }) => text);
  }
  function keepWaiting(fresh: string[]) {
    all.push(...fresh);
    waiting = [...waiting, ...fresh].filter((text) => !times.sent.has(text));
    if (waiting.length > 0) unsent.add(readOldest);
    else unsent.delete(readOldest);
  }
  async function readOldest() {
    await read(Math.max(all.length - all.indexOf(waiting[0]) - limit, 0));
    keepWaiting([]);
  }
  async function readNewest() {
    const fresh: string[] = [];
    for (let offset = 0, more = true; more; offset += limit) {
      const texts = await read(offset);
      const unseen = texts.filter((text) => !times.seen.has(text));
      for (const text of unseen) times.seen.set(text, Date.now());
      fresh.push(...unseen);
      more = texts.length === limit && fresh.includes(texts.at(-1));
    }
    keepWaiting(fresh.reverse());
  }

  let reading = Promise.resolve();
  let queued = false;
  function refresh() {
    if (queued) return;
    queued = true;
    reading = reading
      .then(async () => {
        queued = false;
        await readNewest();
      })
      .catch((error) => void faults.push(error));
  }
  async function listen({ body }: Response) {
    for await (const chunk of body.pipeThrough(new TextDecoderStream())) if (chunk.includes("event: change")) refresh();
  }
  listen(await get("/events", leaving.signal)).catch((error) => faults.push(error));
}

const dataDir = mkdtempSync(join(tmpdir(), "errand-bench-"));
const env = {
  ERRAND_DATA_DIR: dataDir,
  ERRAND_SECRET: randomUUID(),
  DATABASE_URL: process.env.BENCH_DATABASE_URL ?? "",
};
let server: TestServer | undefined;
try {
  console.log("Starting the production server…");
  // Once before the rows, so that a build cannot outlast the wait for the first reminder.
  server = await startServer(env);
  await server.kill("SIGTERM");
  console.log(`Storing ${RULES} rules of ${CROWD + 1} users…`);
  const { start, stored, tokens } = await seedRules(env, RULES, CROWD + 1, reminders);
  await server.restart();
  for (const [user, token] of tokens.entries()) await openPage(server.url, token, user ? 5 : 60);
  if (Date.now() > start) throw new Error("The server was not ready before the first reminder fell due.");

  console.log(`Timing ${reminders.length} reminders among ${stored} rules…`);
  pollUnsent().catch((error) => faults.push(error));
  await sleep(start + reminders.at(-1).afterMs - Date.now());
  const deadline = Date.now() + PATIENCE_MS;
  while (times.sent.size < reminders.length && Date.now() < deadline) await sleep(POLL_MS);
  if (faults.length > 0) throw faults[0];

  printFigures(
    CASES.flatMap(({ name }) =>
      Object.entries(times).map(([what, at]) => {
        const late = reminders
          .filter((reminder) => reminder.name === name)
          .map(({ text, afterMs }) => (at.get(text) ?? Infinity) - start - afterMs);
        if (late.some((ms) => ms < 0)) throw new Error(`${name}: a reminder came early.`);
        const more = `p50 ${quantile(late, 0.5)}, max ${Math.max(...late)}`;
        const aim = what === "seen" ? 1_000 : undefined;
        return { name: `${name}: ${what}, p99`, value: quantile(late, 0.99), unit: "ms", aim, more };
      }),
    ),
  );
} finally {
  leaving.abort();
  await server?.stop();
  rmSync(dataDir, { recursive: true, force: true });
}
