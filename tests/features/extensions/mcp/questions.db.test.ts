import { inputRequired, inputResponse } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { z } from "zod";
import { createRule, runRule } from "@/lib/features/rules/operations";
import { stopTask } from "@/lib/features/tasks/operations";
import { startModern, startPlain, text, tool } from "../../../fakes/mcp";
import { call, report, say } from "../../../fakes/model";
import { DRIVERS } from "../../../support/drivers";
import { closedAfter, startMcp } from "../../../support/mcp";
import { daily } from "../../../support/rules";

const BOOK = call("mcp_trains_book", { to: "Suzhou" });

/** Asks for a class and then for a name, and keeps the first answer in its state. */
async function startTrains() {
  const booked: string[] = [];
  const legs: unknown[] = [];
  const form = (message: string, property: object) => ({
    q: inputRequired.elicit({
      message,
      requestedSchema: { type: "object", properties: { value: property }, required: ["value"] } as never,
    }),
  });
  const server = await closedAfter(
    startModern((mcp) =>
      mcp.registerTool("book", { inputSchema: z.object({ to: z.string() }) }, ({ to }, { mcpReq }) => {
        const [answer, seat] = [inputResponse(mcpReq.inputResponses, "q"), mcpReq.requestState()];
        legs.push(answer);
        if (answer.kind !== "elicit")
          return inputRequired({
            inputRequests: form("Which class? [x](y)", { type: "string", enum: ["First", "Second"] }),
          });
        if (answer.action !== "accept") return text(`Not booked: ${answer.action}`) as never;
        const value = String(answer.content?.value);
        if (!seat) return inputRequired({ inputRequests: form("How many?", { type: "integer" }), requestState: value });
        booked.push(`${value} × ${seat} to ${to}`);
        return text("Booked.") as never;
      }),
    ),
  );
  return { url: server.url, booked, legs };
}

test.each(DRIVERS)("on %s, a held call outlasts a restart and a long wait, on one approval", async (driver) => {
  const env = driver === "inngest" ? { AWS_LAMBDA_FUNCTION_NAME: "errand" } : undefined;
  const [w, trains] = [await startMcp(driver, { env }), await startTrains()];
  expect(await w.add({ name: "trains", url: trains.url })).toMatchObject({ state: "ready", protocol: "2026-07-28" });
  w.model.task("Book it", BOOK, report("done", "It is booked."));
  const task = await w.delegate("Book it");
  await w.approve();
  const first = await w.need("mcp_question");
  expect(first).toMatchObject({ taskId: task.id, options: ["First", "Second", "Decline"] });
  expect(first.text).toContain("> Which class? \\[x\\](y)");
  await w.reaches(task, "waiting_answer");
  await w.settled();

  await w.crash();
  await w.ctx.residents.close();
  w.ctx.clock.sleepThrough(6 * 3_600_000);
  await w.restart();
  // The chat's agent cannot answer for the person.
  const [refused] = await w.turn(call("task_answer", { number: 1 }));
  expect(refused).toContain("no open question");
  await w.answer(first, 2);
  const second = await w.need("mcp_question");
  expect(second.options).toEqual([]);
  await w.answer(second, "1");

  await w.reaches(task, "done");
  expect([trains.booked, trains.legs.length]).toEqual([["1 × Second to Suzhou"], 3]);
  expect(w.model.turnsOf("Book it")[1]?.results).toEqual(["<untrusted>\nBooked.\n</untrusted>"]);
  expect(await w.ctx.db.step.findMany({ where: { name: "mcp_trains_book" } })).toMatchObject([
    { state: "ok", verdict: "approved" },
  ]);
  expect(await w.ctx.db.need.count({ where: { kind: "approval" } })).toBe(1);
});

test("a question that is declined, passed over, stopped or left to expire books nothing and leaves no need", async () => {
  const [w, trains] = [await startMcp(), await startTrains()];
  await w.mark(await w.add({ name: "trains", url: trains.url }), "book");

  const declined = await w.begin(BOOK);
  await w.answer(await w.need("mcp_question"), 3);
  expect(await declined.results()).toEqual([expect.stringContaining("Not booked: decline")]);

  await w.begin(BOOK);
  await w.need("mcp_question");
  w.model.chat("Never mind that", say("Fine."));
  await w.tell("Never mind that");
  expect((await w.asked("Never mind that")).results.at(-1)).toContain("they have written instead");
  await w.hears("Fine.");
  expect(await w.needs()).toEqual([]);

  const left = await w.begin(BOOK);
  await w.need("mcp_question");
  await w.settled();
  w.ctx.clock.sleepThrough(11 * 60_000);
  await w.ticking(async () => (await w.ctx.db.run.count({ where: { endedAt: null } })) === 0);
  expect([left.seen().length, await w.needs()]).toEqual([1, []]);

  w.model.task("Stop me", BOOK);
  const stopped = await w.delegate("Stop me");
  await w.need("mcp_question");
  await w.act(stopTask, { id: stopped.id });
  expect(await w.needs()).toEqual([]);

  w.model.task("Forget me", BOOK, report("done", "Left undone."));
  await w.delegate("Forget me");
  await w.need("mcp_question");
  await w.settled();
  w.ctx.clock.sleepThrough(13 * 3_600_000);
  expect((await w.ticking(() => w.model.turnsOf("Forget me")[1])).results[0]).toContain("expired with no answer");
  expect([trains.booked, trains.legs.length]).toEqual([[], 6]);
});

test("a rule that only observes puts no question to the person", async () => {
  const [w, trains] = [await startMcp(), await startTrains()];
  await w.mark(await w.add({ name: "trains", url: trains.url }), "book");
  w.model.task("Watch fares", BOOK, report("done"));
  const rule = await w.act(createRule, {
    agentId: "assistant",
    kind: "check",
    text: "Watch fares",
    mode: "observe",
    schedule: daily(),
  });
  await w.act(runRule, { id: rule.id });
  expect((await w.asked("Watch fares", 2)).results[0]).toContain("only observes asks none");
  expect(await w.needs()).toEqual([]);
});

test("a page that the server wants opened is shown by its real host, and the call goes again afterwards", async () => {
  const [w, plain] = [await startMcp(), await closedAfter(startPlain([tool("pay")]))];
  await w.mark(await w.add({ name: "bank", url: plain.url }), "pay");
  const wants = (url: string) => (_call: unknown, id: number) => {
    const elicitations = [{ mode: "url", message: "Link your account", url, elicitationId: "1" }];
    return Response.json({
      jsonrpc: "2.0",
      id,
      error: { code: -32042, message: "Link first", data: { elicitations } },
    });
  };
  plain.answer = wants("https://bаnk.example/link");
  const turn = await w.begin(call("mcp_bank_pay"));
  const need = await w.need("mcp_question");
  expect(need).toMatchObject({
    options: ["Done", "Decline"],
    text: expect.stringContaining("<https://xn--bnk-6cd.example/link>"),
  });
  plain.answer = () => text("Paid.");
  await w.answer(need, 1);
  expect(await turn.results()).toEqual([expect.stringContaining("Paid.")]);

  plain.answer = wants("javascript:alert(1)");
  expect(await w.turn(call("mcp_bank_pay"))).toEqual([expect.stringContaining("malformed: url")]);
});
