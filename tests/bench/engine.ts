import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { estimateTokenCount } from "tokenx";
import { report, say, startModel } from "../fakes/model";
import { startServer } from "../support/server";
import { until } from "../support/until";
import { printFigures, quantile } from "./figures";

const WARM_UP = 100;
const TURNS = 100;
const ROUNDS = 100;
const RESTARTS = 5;
const IDLE_MS = 30_000;

const model = await startModel();
console.log("Starting the production server…");
const server = await startServer({ ...model.env, DATABASE_URL: process.env.BENCH_DATABASE_URL ?? "" });

async function api(path: string, body?: object) {
  const headers = { authorization: `Bearer ${server.token}`, "content-type": "application/json" };
  const response = await fetch(`${server.url}/api/v1${path}`, {
    method: body ? "POST" : "GET",
    headers,
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
  return response.json();
}

/** From before the POST is sent until the whole request has reached the model. All turns share one growing thread. */
async function turn(content: string) {
  const arrived = new Promise<number>((resolve) =>
    model.chat(content, ({ arrivedAt }) => {
      resolve(arrivedAt);
      return say(`Reply to ${content}`);
    }),
  );
  const sent = performance.now();
  await api("/messages", { to: "agent:assistant", content });
  const took = (await arrived) - sent;
  await until(async () =>
    (await api("/outbox?limit=1")).data.find(({ text, state }) => text.endsWith(content) && state === "sent"),
  );
  return took;
}

/** From the model's reply to its next request, which holds two steps: the model call and its tool call. */
async function rounds(goal: string) {
  const times: { arrivedAt: number; repliedAt: number }[] = [];
  const done = new Promise<void>((resolve) => {
    const round =
      (n: number) =>
      ({ arrivedAt }) => {
        times.push({ arrivedAt, repliedAt: performance.now() });
        if (n < ROUNDS) return report("progress", `Part ${n}`);
        resolve();
        return report("done", "Done.");
      };
    model.task(goal, ...Array.from({ length: ROUNDS + 1 }, (_, n) => round(n)));
  });
  const { id } = await api("/tasks", { agentId: "assistant", title: goal, goal, budgetUsd: 100 });
  await done;
  await until(async () => (await api(`/tasks/${id}`)).status === "done");
  return times.slice(1).map(({ arrivedAt }, index) => arrivedAt - times[index].repliedAt);
}

/** Resident memory of every process under `npm start`, npm's own included. */
function megabytes() {
  const rows = execFileSync("ps", ["-A", "-o", "pgid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const own = rows.map((row) => row.trim().split(/\s+/).map(Number)).filter(([group]) => group === server.pid());
  return own.reduce((sum, [, kilobytes]) => sum + kilobytes, 0) / 1024;
}

try {
  await turn("hi");
  const { messages, tools } = model.turns[0].body;
  const tokens = estimateTokenCount(JSON.stringify({ messages, tools }));

  console.log(`Warming up with ${WARM_UP} turns…`);
  for (let n = 0; n < WARM_UP; n++) await turn(`warm-up ${n}.`);
  console.log(`Timing ${TURNS} turns and ${2 * ROUNDS} steps…`);
  const latencies = [];
  for (let n = 0; n < TURNS; n++) latencies.push(await turn(`timed ${n}.`));
  const steps = (await rounds("a long task")).map((round) => round / 2);

  console.log(`Idling for ${IDLE_MS / 1000} s, then restarting ${RESTARTS} times…`);
  await sleep(IDLE_MS);
  const memory = megabytes();
  const restarts = [];
  for (let n = 0; n < RESTARTS; n++) {
    await server.kill("SIGTERM");
    const began = performance.now();
    await server.restart();
    restarts.push((performance.now() - began) / 1000);
  }

  const typical = (values: number[]) => ({
    value: quantile(values, 0.5),
    more: `p95 ${quantile(values, 0.95).toFixed(1)}`,
  });
  printFigures([
    { name: "Message to first model request, p50", ...typical(latencies), unit: "ms", aim: 40 },
    { name: "Engine time per step, p50", ...typical(steps), unit: "ms", aim: 15 },
    { name: "Restart to healthy, p50", value: quantile(restarts, 0.5), unit: "s", aim: 3 },
    { name: "Idle memory", value: memory, unit: "MB", aim: 400 },
    { name: 'First request for "hi", with tools', value: tokens, unit: "tokens", aim: 2200 },
  ]);
} finally {
  await Promise.all([server.stop(), model.close()]);
}
