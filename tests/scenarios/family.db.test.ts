import { describe, expect, test } from "vitest";
import { createInvite, listInvites, revokeInvite } from "@/lib/core/accounts/invites";
import { startSessionByLink } from "@/lib/core/accounts/links";
import { getSettings } from "@/lib/core/accounts/settings";
import { createToken } from "@/lib/core/accounts/tokens";
import { listAgents } from "@/lib/core/agents/agents";
import { listMessages } from "@/lib/core/conversations/messages";
import { listNeeds } from "@/lib/core/needs/needs";
import { listOutbox } from "@/lib/core/outbox/operations";
import { createPairing, removeSender } from "@/lib/features/channels/pairing";
import { getChannel } from "@/lib/features/channels/views";
import { sendMessage } from "@/lib/features/chat/receive";
import { disableUser, enableUser, listPeople } from "@/lib/features/people/people";
import { createRule } from "@/lib/features/rules/operations";
import { listFirings, listRules } from "@/lib/features/rules/views";
import { startTask } from "@/lib/features/tasks/operations";
import { getTask, listTasks } from "@/lib/features/tasks/views";
import { userOfToken } from "../core/accounts/support";
import { call, gate, report, say } from "../fakes/model";
import { DRIVERS } from "../support/drivers";
import { startFamily } from "../support/family";
import { daily } from "../support/rules";

const has = (text: string) => expect.stringContaining(text);
const wide = (text: string) => text.replace(/[!-~]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0));

describe.each([
  [DRIVERS[0], "telegram"],
  [DRIVERS[1], "feishu"],
] as const)("on %s and %s", (driver, kind) => {
  test("a code sent to the bot makes one account, which shares nothing with another", async () => {
    const w = await startFamily(driver, kind);
    const [, mum, stranger] = w.chat.people;
    await w.write("my SECRET plan");
    await w.sees(w.me, "ok");
    const { code } = await w.act(createInvite, { name: "Mum" });
    await w.chat.write(mum, code, { group: "Family", mention: true });
    await w.write(code);
    await w.sees(w.me, "still good for someone else");
    expect(await w.act(listPeople)).toHaveLength(1);

    await w.chat.write(mum, ` ${wide(code.toLowerCase()).replaceAll("－", "　")}。`);
    expect(await w.sees(mum, "Welcome, Mum")).toContain("Asia/Shanghai");
    await w.chat.redeliver();
    await w.chat.write(stranger, code);
    const member = await w.memberAt(mum);
    await member.write("what is PRIVATE");
    await member.sees("ok");
    await w.settled();
    expect(member.seen()).toHaveLength(2);
    expect(w.seenBy(stranger)).toEqual([]);
    expect(await w.act(listPeople)).toMatchObject([{ owner: true }, { name: "Mum", hasPassword: false }]);
    expect(await w.act(listInvites)).toEqual([]);
    expect(await member.act(listAgents)).toMatchObject([{ id: "assistant", level: "workspace" }]);
    const requests = w.model.turns.map(({ body }) => JSON.stringify(body));
    expect(requests.map((text) => ["SECRET", "PRIVATE", code].filter((word) => text.includes(word)))).toEqual([
      ["SECRET"],
      ["PRIVATE"],
    ]);
    expect(JSON.stringify(await w.act(listMessages))).not.toContain("PRIVATE");
    expect(await member.act(getChannel, w.channel)).toMatchObject({
      mine: false,
      values: {},
      stranger: null,
      senders: [{ user: "Mum" }],
    });

    await member.write("／zone　纽约");
    await member.sees("America/New_York, where it is 04:00");
    await member.write("/language 中文");
    await member.sees("我会用中文");
    expect(await member.act(getSettings)).toMatchObject({ timezone: "America/New_York", locale: "zh-CN" });
    expect(await w.act(getSettings)).toMatchObject({ timezone: "Asia/Shanghai", locale: "en" });

    await member.write("/login", { group: "Family", mention: true });
    await w.shows("请私聊我");
    await w.write("/login");
    await w.sees(w.me, "cannot be opened from a chat");
    await member.write("/login");
    const link = await w.shows("/enter?token=");
    const token = /token=(\w+)/.exec(link.text)?.[1] ?? "";
    expect(w.showing("token=")).toMatchObject([{ address: w.chat.addressOf(mum) }]);
    await member.write("what is this link", { replyTo: link.id });
    const quoting = JSON.stringify((await w.until(() => w.model.turns[2])).body);
    expect(quoting).toContain("/enter?token=");
    expect(quoting).not.toContain(token);
    expect(await startSessionByLink(w.ctx, token)).toMatchObject({ userId: member.id });

    // Unpaired, she keeps her account, and gets her chat back with a code of her own.
    const sender = (await w.view()).senders.find(({ user }) => user === "Mum");
    await w.settled();
    await w.act(removeSender, { id: w.channel.id, senderId: sender?.id });
    await member.write("anyone there");
    await member.write((await member.act(createPairing, w.channel)).code);
    await member.sees("配对成功");
    expect(w.model.turns).toHaveLength(3);
  });

  test("a disabled member's work stops with its reasons, and comes back without a flood", async () => {
    const w = await startFamily(driver, kind);
    await w.share(100);
    const member = await w.join("Kid");
    const { token } = await member.act(createToken, { name: "mine" });
    const [thinking, working] = [gate(), gate()];
    const write = call("file_write", { path: "a", content: "a" });
    w.model.chat("homework", call("task_start", { title: "Homework", goal: "sums" }), say("Started."));
    w.model.task("sums", working.hold(write), report("done", "Sums done."));
    w.model.chat("ponder", thinking.hold(write), say("Too late."));
    w.model.task("look", report("done", "Looked."));
    await member.write("homework");
    await member.sees("Started.");
    await member.write("/remind every day at 18:00 Brush teeth");
    await member.write("/remind tomorrow at 9:00 Dentist");
    await member.sees("Dentist");
    const check = await member.act(createRule, {
      agentId: "assistant",
      kind: "check",
      text: "look",
      schedule: daily("19:00"),
    });
    await member.write("ponder");
    await Promise.all([w.asked("sums"), w.asked("ponder")]);
    await member.write("one more thing");

    await w.act(disableUser, member);
    const [before, calls] = [member.seen().length, w.model.turns.length];
    thinking.open();
    working.open();
    expect(await userOfToken(w.ctx, token)).toBeNull();
    await member.write("hello?");
    await member.write("", { file: { kind: "voice", name: "voice.ogg", bytes: new Uint8Array([1, 2, 3]) } });
    await member.write("/login");
    await member.sees("Your account is disabled");
    for (const time of ["2027-01-04T19:00:00", "2027-01-06T19:00:00"]) {
      await w.settled();
      await w.at(time);
    }
    await w.settled();
    expect(member.seen()).toHaveLength(before + 1);
    expect(w.model.turns).toHaveLength(calls);
    expect(await w.ctx.db.step.count({ where: { name: "file_write" } })).toBe(0);
    expect(await member.act(listTasks)).toMatchObject([{ status: "queued" }]);
    expect((await member.act(listMessages)).map(({ content }) => content)).toContain("hello?");
    const held = (await member.act(listOutbox)).filter(({ state }) => state !== "sent");
    expect(held).toMatchObject(Array(2).fill({ state: "held", reason: "your account is disabled" }));
    const skipped = { outcome: "skipped", reason: "Your account was disabled." };
    for (const rule of await member.act(listRules))
      expect(await member.act(listFirings, rule)).toMatchObject(Array(rule.text === "Dentist" ? 1 : 3).fill(skipped));

    await w.act(enableUser, member);
    await member.sees("Sums done.");
    await w.settled();
    const [away, result, ...more] = member.seen().slice(before + 1);
    expect([away, result, more]).toEqual([has("While you were away"), has("Sums done."), []]);
    expect(away).toMatch(/so I stopped.*Dentist/s);
    expect(await member.act(listNeeds)).toMatchObject([{ text: has("disabled") }]);
    expect(await userOfToken(w.ctx, token)).toMatchObject({ id: member.id });
    await w.at("2027-01-07T18:00:00");
    await w.until(() => member.seen().includes("Brush teeth"));
    expect(await member.act(listFirings, check)).toHaveLength(3);
    expect(w.model.turnsOf("ponder")).toHaveLength(1);
  });
});

test("guesses at a bot are throttled by sender, and a revoked or expired code makes no account", async () => {
  const w = await startFamily("embedded");
  await w.share(null);
  const [, guesser, guest] = w.chat.people;
  const [good, revoked, old] = [await w.act(createInvite), await w.act(createInvite), await w.act(createInvite)];
  await w.act(revokeInvite, revoked);
  for (let guess = 0; guess < 10; guess++) await w.chat.write(guesser, revoked.code);
  await w.chat.write(guesser, good.code);
  expect(await w.act(listPeople)).toHaveLength(1);
  await w.chat.write(guest, good.url);
  expect(await w.sees(guest, "Welcome")).toContain("the owner must share a model");
  await w.at("2027-01-11T17:00:01");
  await w.chat.write(guesser, old.code);
  await w.settled();
  expect(w.seenBy(guesser)).toEqual([]);
  expect(await w.act(listPeople)).toHaveLength(2);
});

test("what was under way on the web when its user was disabled is there afterwards", async () => {
  const w = await startFamily("embedded");
  const member = await w.join("Dad");
  const last = gate();
  w.model.task("sums", last.hold(report("done", "Sums done.")));
  w.model.chat("ponder", last.hold(say("Pondered.")));
  const task = await member.act(startTask, { agentId: "assistant", title: "Sums", goal: "sums" });
  await member.act(sendMessage, { to: "agent:assistant", content: "ponder" });
  await Promise.all([w.asked("sums"), w.asked("ponder")]);
  await w.act(disableUser, member);
  last.open();
  await w.settled();
  await w.act(enableUser, member);
  await w.until(async () => (await member.act(getTask, task)).status === "done");
  await w.settled();
  expect((await member.act(listMessages, { limit: 2 })).map(({ content }) => content)).toEqual([
    has("Sums done."),
    "Pondered.",
  ]);
  expect((await member.act(listOutbox)).filter(({ state }) => state === "held" || state === "pending")).toEqual([]);
});
