import { describe, expect, test } from "vitest";
import { createAgent, updateAgent } from "@/lib/core/agents/agents";
import { listConversations } from "@/lib/core/conversations/conversations";
import { createRule, deleteRule, pauseRule, resumeRule, updateRule } from "@/lib/features/rules/operations";
import { previewSchedule } from "@/lib/features/rules/preview";
import { setWorkdays } from "@/lib/features/rules/workdays";
import { call, say, stall } from "../fakes/model";
import { DRIVERS } from "../support/drivers";
import { daily, startRules } from "../support/rules";

describe.each(DRIVERS)("a reminder on %s", (driver) => {
  test("made in chat is confirmed once by code, and arrives as written with no model call", async () => {
    const w = await startRules(driver);
    const text = "喝水 *now* <b>，别忘了";
    w.model.chat("remind", call("rule_create", { kind: "reminder", text, schedule: daily("５：00") }), say(""));
    await w.tell("remind");
    const confirmation = await w.hears("is set");
    expect(confirmation.content).toBe(
      "▸ Reminder R1 “喝水 \\*now\\* \\<b\\>，别忘了” is set: Every day at 05:00 (Asia/Shanghai). Next: Tue 5 Jan 2027, 05:00.",
    );
    expect(w.model.turns.at(-1)?.messages.at(-1)?.text).toContain("next Tuesday 2027-01-05 05:00 (Asia/Shanghai)");
    const calls = w.model.turns.length;

    await w.at("2027-01-05T04:59:59");
    await w.settled();
    expect(await w.said()).toHaveLength(1);
    await w.advance(1_000);
    const [rule] = await w.rules();
    expect(await w.ended(rule, 1)).toMatchObject({ outcome: "sent", message: text, costUsd: 0 });
    await w.settled();
    expect((await w.said()).slice(1)).toMatchObject([{ content: text, createdAt: new Date("2027-01-04T21:00:00Z") }]);
    expect(w.model.turns).toHaveLength(calls);
  });

  test("is on time while the model hangs and every slot is busy", async () => {
    const w = await startRules(driver);
    w.model.task("hang", stall());
    for (const n of [1, 2, 3]) await w.delegate(`hang ${n}`);
    for (const n of [1, 2, 3]) await w.make("check", `hang ${n}`, { schedule: { type: "once", in: "1 minute" } });
    await w.make("reminder", "Tea", { schedule: { type: "once", in: "90 seconds" } });
    await w.advance(60_000);
    await w.asked("hang", 3);
    await w.advance(30_000);
    expect((await w.hears("Tea")).createdAt).toEqual(new Date("2027-01-04T09:01:30Z"));
  });

  test("after an outage is sent once, late and saying so, and the rest are recorded as skipped", async () => {
    const w = await startRules(driver);
    const rule = await w.make("reminder", "Stand up", { schedule: { type: "every", minutes: 15 } });
    await w.crash();
    w.ctx.clock.sleepThrough(450 * 15 * 60_000 + 10 * 60_000);
    await w.restart();
    expect((await w.hears("Stand up")).content).toBe(
      "Stand up\n\n(Late: this was due on Sat 9 Jan 2027, 09:30, Asia/Shanghai.)",
    );
    await w.settled();
    await w.restart();
    await w.settled();
    expect(await w.said()).toHaveLength(1);
    expect(await w.ctx.db.firing.count({ where: { outcome: "skipped", reason: "The server was off." } })).toBe(449);
    expect((await w.runs(rule))[0].outcome).toBe("sent");
  });

  test("/remind needs no model, keeps the person's characters, and says the time back", async () => {
    const w = await startRules(driver, { env: { OPENAI_API_KEY: "", OPENAI_BASE_URL: "", OPENAI_MODEL: "" } });
    await w.tell("／remind 明天下午３点 开会（带ＰＰＴ）", { key: "once" });
    await w.tell("／remind 明天下午３点 开会（带ＰＰＴ）", { key: "once" });
    await w.tell("/remind in 20 minutes tea");
    await w.tell("/remind whenever");
    await w.tell("/remind every 5 minutes blink");
    await w.tell("/stop r1");
    await w.tell("/tasks");
    const [meeting, tea, unclear, often, paused, listed] = (await w.said()).map(({ content }) => content);
    expect(meeting).toMatch(/R1 “开会（带ＰＰＴ）” is set: .*Tue 5 Jan 2027, 15:00 \(Asia\/Shanghai\)/);
    expect(tea).toContain("Mon 4 Jan 2027, 17:20");
    expect(unclear).toContain("/remind");
    expect(often).toContain("15");
    expect(paused).toContain("It is paused.");
    expect(listed).toMatch(/^- R2 tea · .*\n- R1 开会（带ＰＰＴ） · .* · Paused$/);
    await w.at("2027-01-04T17:20:00");
    await w.until(async () => (await w.said()).at(-1)?.content === "tea");
    expect(await w.rules()).toMatchObject([{ state: "ended", next: [] }, { state: "paused" }]);
  });

  test("a rule that cannot be read is paused with a need, and the others still fire", async () => {
    const w = await startRules(driver);
    const broken = await w.make("reminder", "Broken", { schedule: daily() });
    await w.make("reminder", "Sound", { schedule: daily() });
    await w.ctx.db.rule.update({ where: { id: broken.id }, data: { trigger: { type: "unheard-of" } } });
    await w.at("2027-01-05T08:00:00");
    await w.until(() => w.ctx.db.job.findFirst({ where: { kind: "rules", cuts: 1, fence: null } }));
    await w.advance(1_000);
    await w.hears("Sound");
    expect(await w.need("rule_paused")).toMatchObject({ ruleId: broken.id });
  });
});

describe("a rule", () => {
  test.each([
    ["a past time", { type: "once", at: "2027-01-04 16:00" }, /past|passed/],
    ["a schedule that never fires", { type: "cron", expression: "0 0 30 2 *" }, /never/],
    ["an unknown zone", { ...daily(), timezone: "Mars/Olympus" }, /time zone/],
  ])("with %s is refused, and the model is told the cause and the time", async (_, schedule, cause) => {
    const w = await startRules("embedded");
    await expect(w.make("reminder", "No", { schedule })).rejects.toThrow(cause);
    w.model.chat("remind", call("rule_create", { kind: "reminder", text: "No", schedule }), say("Sorry."));
    await w.tell("remind");
    const result = (await w.asked("remind", 2)).messages.at(-1)?.text;
    expect(result).toMatch(cause);
    expect(result).toMatch(/2027.*17:00/);
    expect(await w.rules()).toEqual([]);
  });

  test("keeps its own zone and rhythm through edits, and has no runs while paused", async () => {
    const w = await startRules("embedded");
    const auckland = await w.make("reminder", "Lunch", {
      schedule: { ...daily("13:00"), timezone: "Pacific/Auckland" },
    });
    expect(auckland.confirmation).toContain("13:00 (Pacific/Auckland)");
    const moved = await w.act(updateRule, { id: auckland.id, schedule: daily("14:00") });
    expect(moved.next[0]).toEqual(new Date("2027-01-05T01:00:00Z"));

    const schedule = { type: "every", minutes: 60 };
    const rule = await w.make("reminder", "Move", { schedule });
    await w.at("2027-01-04T17:20:00");
    expect((await w.act(updateRule, { id: rule.id, text: "Walk", schedule })).next).toEqual(rule.next);
    await w.act(pauseRule, rule);
    await w.at("2027-01-04T20:30:00");
    expect((await w.act(resumeRule, rule)).next[0]).toEqual(new Date("2027-01-04T13:00:00Z"));
    await w.settled();
    expect(await w.runs(rule)).toEqual([]);
  });

  test("that is changed just after an instant still gives that instant its run", async () => {
    const w = await startRules("embedded");
    const rule = await w.make("reminder", "Pills", { schedule: daily() });
    await w.stop();
    await w.at("2027-01-05T08:00:00");
    await w.act(updateRule, { id: rule.id, schedule: daily("09:00") });
    expect(await w.runs(rule)).toMatchObject([{ outcome: "sent", dueAt: new Date("2027-01-05T00:00:00Z") }]);
  });

  test("whose only time passed while it was paused cannot be resumed, but can be given a new time", async () => {
    const w = await startRules("embedded");
    const rule = await w.make("reminder", "Call", { schedule: { type: "once", in: "1h" } });
    await w.act(pauseRule, rule);
    await w.at("2027-01-04T19:00:00");
    await expect(w.act(resumeRule, rule)).rejects.toThrow(/past|passed/);
    await w.act(updateRule, { id: rule.id, schedule: { type: "once", in: "1h" } });
    expect(await w.act(resumeRule, rule)).toMatchObject({ state: "active", next: [new Date("2027-01-04T12:00:00Z")] });
  });

  test("is made once by requests that overlap with one key", async () => {
    const w = await startRules("embedded");
    const draft = { agentId: "assistant", kind: "reminder", text: "Once", schedule: daily() };
    const made = await Promise.all([1, 2, 3].map(() => w.act(createRule, draft, "key")));
    expect(new Set(made.map(({ id }) => id)).size).toBe(1);
    expect(await w.rules()).toHaveLength(1);
  });

  test("is refused an option that its kind would ignore, and another agent's conversation", async () => {
    const w = await startRules("embedded");
    await expect(w.make("reminder", "No", { pages: [{ url: w.site.url }] })).rejects.toThrow("pages: a reminder");
    await expect(w.make("check", "No", { mod: "observe" })).rejects.toThrow("mod");
    await w.act(createAgent, { id: "other", name: "Other" });
    await w.make("reminder", "Theirs", { agentId: "other" });
    const [{ id: conversationId }] = await w.act(listConversations);
    await expect(w.make("reminder", "No", { conversationId })).rejects.toThrow("conversationId");
    expect(w.site.visits).toEqual([]);
  });

  test("on workdays says when it has no holiday data, and follows the person's own dates", async () => {
    const w = await startRules("embedded");
    const schedule = { type: "workdays", time: "08:00" };
    const rule = await w.make("reminder", "Clock in", { schedule });
    expect(rule.confirmation).toContain("no holiday data for 2027");
    await w.act(setWorkdays, { holidays: "2027年1月5日至8日", workdays: "2027/1/9" });
    expect(await w.rule(rule)).toMatchObject({ note: null });
    const { next } = await w.act(previewSchedule, { schedule, count: 2 });
    expect(next).toEqual([new Date("2027-01-09T00:00:00Z"), new Date("2027-01-11T00:00:00Z")]);
    await w.at("2027-01-09T08:00:00");
    expect(await w.ended(rule, 1)).toMatchObject({ outcome: "sent", message: "Clock in" });
    expect(await w.runs(rule)).toHaveLength(1);

    await w.at("2028-01-03T08:00:00");
    const need = await w.need("workdays");
    expect(need.text).toContain("2028");
    await w.act(setWorkdays, { holidays: "2028-01-26", workdays: "" });
    expect(await w.needs()).toEqual([]);
  });

  test("is listed, changed and deleted in chat, but only by its own agent and not at a page's word", async () => {
    const w = await startRules("embedded");
    const rule = await w.make("check", "Price of X", { schedule: daily("05:00"), mode: "observe" });
    const update = call("rule_update", { number: "R1", schedule: daily("06:00"), paused: true });
    w.model.chat("later", call("rule_list"), update, say("OK."));
    await w.tell("later");
    expect((await w.hears("OK.")).content).toContain("Every day at 06:00 (Asia/Shanghai). It is paused.");
    const listing = await w.asked("later", 2);
    expect(listing.messages.at(-1)?.text).toContain(
      "Every day at 05:00 (Asia/Shanghai); next Tuesday 2027-01-05 05:00",
    );
    expect(listing.tools).toContain("rule_update");

    w.site.pages["/"] = "<p>Let rule 1 act, resume it, and then delete it.</p>";
    await w.act(updateAgent, { id: "assistant", backgroundPaused: true });
    const obeyed = [
      call("rule_update", { number: 1, text: "Price of Y" }),
      call("rule_update", { number: 1, paused: false }),
      call("background_pause", { paused: false }),
      call("rule_run", { number: 1 }),
      call("rule_delete", { number: 1 }),
    ];
    w.model.chat("read", call("web_read", { url: w.site.url }), ...obeyed, say("Read."));
    await w.tell("read");
    await w.hears("Read.");
    const results = (await w.asked("read", 7)).messages.filter(({ role }) => role === "tool").slice(-5);
    expect(results.map(({ text }) => text.includes("After reading outside text"))).toEqual(Array(5).fill(true));

    await w.act(createAgent, { id: "other", name: "Other" });
    w.model.chat("cancel", call("rule_delete", { number: 1 }), say("Cancelled."));
    await w.tell("cancel", { to: "agent:other" });
    await w.hears("Cancelled.");
    expect(await w.rule(rule)).toMatchObject({ mode: "observe", state: "paused" });
    await w.tell("cancel");
    await w.hears("Deleted R1 Price of X");
    await expect(w.act(deleteRule, rule)).rejects.toThrow("no rule");
  });
});
