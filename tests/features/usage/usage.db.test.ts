import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { findOwner } from "@/lib/core/accounts/users";
import { createAgent, deleteAgent } from "@/lib/core/agents/agents";
import { listOutbox } from "@/lib/core/outbox/operations";
import { getAllowance } from "@/lib/core/runs/limit-settings";
import { deleteRule } from "@/lib/features/rules/operations";
import { attentionQuery } from "@/lib/features/usage/attention";
import { daysOf } from "@/lib/features/usage/days";
import { spendQuery } from "@/lib/features/usage/spend";
import { getUsage } from "@/lib/features/usage/usage";
import { readMigrations } from "@/lib/platform/db/migrate";
import { rowsOf, sql } from "@/lib/platform/db/sql";
import { transact } from "@/lib/platform/db/transact";
import { perform } from "@/lib/platform/operation";
import { addUser } from "@/tests/core/accounts/support";
import { call, report, say, withUsage } from "@/tests/fakes/model";
import { startRules } from "@/tests/support/rules";

/** A dollar for a million tokens, so that a token is a micro-dollar. */
const PRICED = { env: { ERRAND_MODEL_PRICE: "1,1" } };
const costing = (reply, input: number) => withUsage(reply, { input, output: 0 });
const micros = ({ spentUsd }) => Math.round(spentUsd * 1e6);
const byName = (list, name: string) => Object.fromEntries(list.map((each) => [each[name], micros(each)]));

test("spend is told by day, agent, task and rule, and agrees with the meter after deletions", async () => {
  const w = await startRules("embedded", PRICED);
  await w.act(createAgent, { id: "poet", name: "Poet" });
  w.model.chat("hi", costing(say("Hello"), 1));
  const split = call("task_delegate", { workers: [{ title: "Half", goal: "One half" }] });
  w.model.task("Whole", costing(split, 100), costing(report("done", "All of it"), 100));
  w.model.task("One half", costing(report("done", "Half"), 1_000));
  w.model.task("Verse", costing(report("done", "A verse"), 20));
  w.model.task("Look", costing(report("done"), 30_000));
  w.model.task("Weekly", costing(report("done", "The week"), 400));

  await w.at("2027-01-04T23:59");
  await w.tell("hi");
  await w.hears("Hello");
  const whole = await w.delegate("Whole");
  await w.hears("All of it");
  await w.settled();
  await w.at("2027-01-05T00:00");
  await w.delegate("Verse", { agentId: "poet" });
  await w.hears("A verse");
  const [check, weekly] = [await w.make("check", "Look"), await w.make("task", "Weekly")];
  await w.run(check);
  await w.run(weekly);
  await w.settled();

  const before = await w.act(getUsage, { from: "2027-01-03" });
  expect(byName(before.days, "date")).toEqual({ "2027-01-03": 0, "2027-01-04": 1_201, "2027-01-05": 30_420 });
  expect(byName(before.agents, "name")).toEqual({ Errand: 31_601, Poet: 20 });
  expect(byName(before.purposes, "purpose")).toEqual({ chat: 1, tasks: 1_220, rules: 30_400 });
  expect(byName(before.tasks.top, "title")).toEqual({ Whole: 1_200, Weekly: 400, Verse: 20 });
  expect(before.tasks.top.map(({ ruleId }) => ruleId)).toEqual([null, weekly.id, null]);
  expect(byName(before.tasks.top[0].workers, "title")).toEqual({ Half: 1_000 });
  expect(byName(before.rules.top, "title")).toEqual({ Look: 30_000, Weekly: 400 });
  expect(before.total).toMatchObject({ spentUsd: 0.031621, costUsd: 0.031621, calls: 7, unpricedTokens: 0 });
  expect(before.tasks.top[0].spentUsd).toBe((await w.task(whole)).spentUsd);
  expect(before.rules.top[0].spentUsd).toBe((await w.rule(check)).month.spentUsd);
  expect(before.agents[0].spentUsd).toBe((await w.act(getAllowance, { id: "assistant" })).spentUsd);
  const { tasks, rules } = await w.act(getUsage, { top: 1 });
  expect([tasks.top.length, micros(tasks.others), rules.top.length, micros(rules.others)]).toEqual([1, 420, 1, 400]);

  // Steps from before they named these get them from the migration.
  const { name } = readMigrations().find(({ name }) => name.endsWith("_callers_and_usage"));
  const [backfill] = /^WITH named[^;]*/m.exec(readFileSync(`prisma/migrations/${name}/migration.sql`, "utf8"));
  const upgrade = async () => {
    await w.ctx.db.step.updateMany({ data: { agentId: null, taskId: null, ruleId: null } });
    await w.ctx.db.$executeRawUnsafe(backfill);
  };
  await upgrade();
  expect(await w.act(getUsage, { from: "2027-01-03" })).toEqual(before);

  await w.act(deleteRule, { id: check.id });
  await w.act(deleteAgent, { id: "poet" });
  for (const then of [async () => {}, upgrade]) {
    await then();
    const after = await w.act(getUsage, { from: "2027-01-03" });
    expect([micros(after.total), after.purposes]).toEqual([31_621, before.purposes]);
    expect(after.agents[1]).toMatchObject({ id: "poet", name: null, spentUsd: 0.00002 });
    expect([micros(after.tasks.deleted), micros(after.rules.deleted)]).toEqual([20, 30_000]);
  }
  const bob = await addUser(w.ctx, "bob");
  expect(await perform(w.ctx, bob, getUsage, {})).toMatchObject({
    total: { calls: 0, sent: 0 },
    agents: [],
    tasks: { top: [] },
  });
});

test("asides, unknown prices and cut calls are told apart, and only index ranges are read", async () => {
  const w = await startRules("embedded");
  await w.stop();
  const { id: userId } = await findOwner(w.ctx);
  const now = w.ctx.clock.now();
  const steps = [
    {
      kind: "model",
      name: "local",
      agentId: "assistant",
      priced: false,
      charge: 2_000,
      inputTokens: 900,
      outputTokens: 100,
    },
    { kind: "probe", name: "paid", charge: 7, inputTokens: 10, cachedTokens: 4 },
    { kind: "plan", name: "paid", agentId: "assistant", state: "unknown", charge: 2 ** 31 - 1 },
    { kind: "plan", name: "paid", agentId: "assistant", charge: 2 ** 31 - 1 },
    { kind: "model", name: "paid", state: "started", charge: 50, endedAt: null },
    { kind: "tool", name: "web_read" },
  ];
  const usual = { userId, seq: 0, state: "ok", createdAt: now, endedAt: now };
  await w.ctx.db.step.createMany({ data: steps.map((step, index) => ({ ...usual, id: `s${index}`, ...step })) });
  const usage = await w.act(getUsage);
  expect(usage.total).toMatchObject({
    ...{ spentUsd: 4294.969301, costUsd: 4294.967301, unpricedTokens: 1_000 },
    ...{ calls: 4, cutCalls: 1, inputTokens: 910, cachedTokens: 4, outputTokens: 100 },
  });
  expect(usage.purposes.map(({ purpose }) => purpose)).toEqual(["plan", "chat", "probe"]);
  expect(usage.agents[1]).toMatchObject({ id: null, name: null, costUsd: 0.000007 });
  expect(usage.models[1]).toMatchObject({ name: "local", spentUsd: 0.002, costUsd: 0 });
  for (const from of ["2027-02-30", "yesterday", "0001-01-01"])
    await expect(w.act(getUsage, { from })).rejects.toThrow("from: must be");

  const days = daysOf({}, now, "UTC");
  const plan = await transact(w.ctx, "background", async (tx) => {
    await tx.db.$executeRaw`SET LOCAL enable_seqscan = off`;
    const queries = [spendQuery(userId, days, 10), attentionQuery(userId, days, ["question"])];
    const plans = [];
    for (const query of queries) plans.push(await rowsOf(tx, sql`EXPLAIN ${query}`));
    return JSON.stringify(plans);
  });
  expect(plan).toContain("Step_paid_idx");
  expect(plan).not.toContain("Seq Scan");
});

test("attention counts what was held and merged, after it has gone, and questions with their answers", async () => {
  const w = await startRules("embedded");
  w.model.chat("hi", say("Hello"));
  for (const name of ["Ask one", "Ask two"]) w.model.task(name, report("needs_you", "", { text: `${name}?` }));
  w.model.task("Go on", report("failed", "No luck"));
  for (const name of ["Late one", "Late two"]) w.model.task(name, report("done", `${name} is done`));
  const counts = async () =>
    (await w.act(getUsage, { from: "2027-01-04" })).days.map(({ sent, held, merged, asked, answered }) => ({
      ...{ sent, held, merged, asked, answered },
    }));

  await w.tell("hi");
  await w.hears("Hello");
  await w.delegate("Ask one");
  const question = await w.need("question");
  await w.settled();
  await w.answer(question, "Go on");
  await w.need("failure");
  await w.settled();
  await w.delegate("Ask two");
  await w.need("question");
  await w.settled();
  expect(await counts()).toEqual([{ sent: 3, held: 0, merged: 0, asked: 2, answered: 1 }]);

  await w.at("2027-01-04T23:00");
  for (const name of ["Late one", "Late two"]) await w.reaches(await w.delegate(name), "done");
  await w.settled();
  expect(await w.act(listOutbox, { state: "held" })).toHaveLength(2);
  await w.at("2027-01-05T08:00");
  await w.until(async () =>
    expect(await counts()).toEqual([
      { sent: 3, held: 2, merged: 0, asked: 2, answered: 1 },
      { sent: 1, held: 0, merged: 2, asked: 0, answered: 0 },
    ]),
  );
  expect(await w.act(listOutbox, { state: "held" })).toEqual([]);
});
