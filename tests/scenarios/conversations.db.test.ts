import { describe, expect, test } from "vitest";
import { createUser } from "@/lib/core/accounts/users";
import { ensureFirstAgent } from "@/lib/core/agents/agents";
import { listConversations } from "@/lib/core/conversations/conversations";
import { listWebConversations } from "@/lib/core/conversations/list";
import { changeConversation, getConversation } from "@/lib/core/conversations/named";
import { listAgentsWithNews, markShown } from "@/lib/core/conversations/unread";
import { compactConversation } from "@/lib/features/chat/compact";
import { deleteConversation } from "@/lib/features/chat/conversations/delete";
import { branchConversation, openConversation, openSideChat } from "@/lib/features/chat/conversations/open";
import { getTimeline } from "@/lib/features/chat/timeline";
import { updateMemorySettings } from "@/lib/features/memory/automatic/settings";
import { forgetMemory } from "@/lib/features/memory/operations";
import { listMemories } from "@/lib/features/memory/views";
import { createProject } from "@/lib/features/projects/projects";
import { getMessagesAround } from "@/lib/features/search/around";
import { search } from "@/lib/features/search/operations";
import { transact } from "@/lib/platform/db/transact";
import { perform } from "@/lib/platform/operation";
import { HOUR } from "@/lib/platform/wall";
import { call, gate, report, say } from "../fakes/model";
import { startChat } from "../support/chats";
import { DRIVERS, type DriverName } from "../support/drivers";
import { PUBLISH, prepare } from "../support/github";
import { withRepository } from "../support/repository";
import { startRules } from "../support/rules";

const agentId = "assistant";
type Ref = { id: string };

async function start(driver: DriverName = "embedded") {
  const w = await startRules(driver, { env: { ERRAND_MODEL_PRICE: "2,10" } });
  const timeline = (of?: Ref) => w.act(getTimeline, { agentId, conversationId: of?.id });
  const messages = async (of?: Ref) => (await timeline(of)).items.filter((item) => item.type === "message");
  const at = async (of: Ref, text: string) => (await messages(of)).findLast((message) => message.text.includes(text));
  /** Says this there, lets the model make these replies, and gives its first request. */
  async function turn(of: Ref, text: string, ...replies: Parameters<typeof w.model.chat>[1][]) {
    const marker = text.slice(0, 40);
    const before = w.model.turnsOf(marker).length;
    w.model.chat(marker, ...replies, say(`Re ${marker}`));
    await w.tell(text, { conversationId: of.id });
    await w.settled();
    // A timeline is in the order of time.
    await w.advance(1);
    return w.model.turnsOf(marker)[before];
  }
  return {
    ...w,
    ...{ timeline, messages, at, turn },
    open: (more: object = {}) => w.act(openConversation, { agentId, ...more }),
    texts: async (of?: Ref) => (await messages(of)).map(({ text }) => text),
    list: (more: object = {}) => w.act(listWebConversations, more),
    found: async (q: string) => (await w.act(search, { q, kind: "message" })).data,
    branch: async (of: Ref, text: string) =>
      w.act(branchConversation, { id: of.id, messageId: (await at(of, text)).id }),
    /** The tables in which a word is stored. */
    async holding(word: string) {
      const tables = await w.ctx.db.$queryRaw<{ name: string }[]>`
        SELECT tablename::text AS "name" FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1`;
      const each = tables.map(
        ({ name }) => `SELECT DISTINCT '${name}' AS "name" FROM "${name}" t WHERE t::text ILIKE $1`,
      );
      const rows = await w.ctx.db.$queryRawUnsafe<{ name: string }[]>(each.join(" UNION ALL "), `%${word}%`);
      return rows.map(({ name }) => name);
    },
  };
}

test("a conversation titles itself, keeps its name through a rename, and comes out of the archive with news", async () => {
  const w = await start();
  const [fresh, other] = [await w.open({ reuse: true }), await w.open()];
  expect(other.id).not.toBe(fresh.id);
  await w.tell("/help", { conversationId: other.id });
  expect(await w.open({ reuse: true })).toMatchObject({ id: fresh.id, title: "", name: fresh.id });
  await w.turn(fresh, "Plan a trip to Kyoto. Three days.");
  await w.turn(fresh, "Make it four");
  expect(w.model.turns).toHaveLength(2);
  await w.turn(other, "default");
  expect((await w.list()).map(({ title }) => title)).toEqual(["default", "Plan a trip to Kyoto", ""]);
  const main = await w.open({ name: "Default" });
  expect(main).toMatchObject({ title: "", name: "default" });
  expect((await w.act(listConversations)).map(({ id }) => id)).toEqual([main.id]);

  const trip = await w.open({ name: "Trip" });
  expect(await w.act(changeConversation, { id: trip.id, title: " 日本　Ｔour " })).toMatchObject({
    name: "trip",
    title: "日本 Ｔour",
  });
  await w.act(changeConversation, { id: other.id, title: "trip" });
  for (const name of ["TRIP", "日本 tour"]) expect((await w.open({ name })).id).toBe(trip.id);
  expect((await w.list({ q: "ｔOUR 日" })).map(({ id }) => id)).toEqual([trip.id]);
  expect(await w.list({ q: "%" })).toEqual([]);
  for (const change of [{}, { title: " " }, { title: "x".repeat(61) }])
    await expect(w.act(changeConversation, { id: trip.id, ...change })).rejects.toMatchObject({
      code: "invalid_input",
    });
  await expect(w.act(changeConversation, { id: main.id, archived: true })).rejects.toMatchObject({ code: "conflict" });

  const rule = await w.make("reminder", "Book the train", { conversationId: fresh.id });
  await w.act(changeConversation, { id: fresh.id, archived: true });
  expect(await w.list({ archived: true })).toMatchObject([{ id: fresh.id, unread: false }]);
  expect(await w.act(listAgentsWithNews)).toEqual([]);
  await w.run(rule);
  await w.settled();
  expect((await w.list({ archived: false }))[0]).toMatchObject({ id: fresh.id, unread: true });
  expect(await w.act(listAgentsWithNews)).toEqual([agentId]);
  await w.act(markShown, { id: fresh.id, messageId: (await w.timeline(fresh)).unreadId });
  await w.act(markShown, { id: fresh.id, messageId: (await w.messages(fresh))[0].id });
  expect([(await w.list())[0].unread, (await w.timeline(fresh)).unreadId, await w.act(listAgentsWithNews)]).toEqual([
    false,
    null,
    [],
  ]);

  const stranger = await transact(w.ctx, "inbound", async (tx) => {
    const user = await createUser(tx, { name: "eve" });
    await ensureFirstAgent(tx, user.id);
    return user;
  });
  const input = { id: fresh.id, messageId: (await w.messages(fresh))[0].id, title: "Mine" };
  for (const operation of [changeConversation, branchConversation, openSideChat, markShown, deleteConversation])
    await expect(perform<unknown, unknown>(w.ctx, stranger, operation, input)).rejects.toMatchObject({
      code: "not_found",
    });
  expect(await perform(w.ctx, stranger, listWebConversations, {})).toEqual([]);
});

test("a branch sees what its message saw, past summaries and /new, and can be branched again", async () => {
  const w = await start();
  const project = await w.act(createProject, { agentId, name: "Fruit" });
  const origin = await w.open({ projectId: project.id });
  const long = (word: string) => `${word}. ${"It went on and on, as such things do. ".repeat(30)}`;
  async function compact(summary: string) {
    w.model.untooled(say(summary));
    await w.act(compactConversation, { id: origin.id, how: "summary" });
    await w.settled();
  }
  const seen = async (of: Ref) => {
    const { text } = await w.turn(of, `Go on in ${of.id}`);
    return [...new Set(text.match(/APPLE|BERRY|CHERRY|DAMSON|ELDER|FIG|SUM-\d/g))].sort().join(" ");
  };
  for (const word of ["APPLE", "BERRY"]) await w.turn(origin, long(word));
  await compact("SUM-1");
  for (const word of ["CHERRY", "DAMSON"]) await w.turn(origin, long(word));
  await compact("SUM-2");
  await w.turn(origin, "ELDER");
  await w.tell("/new", { conversationId: origin.id });
  await w.turn(origin, "FIG");

  const asked = w.model.turns.length;
  const early = await w.branch(origin, "Re APPLE");
  const [middle, late, last] = [
    await w.branch(origin, "Re CHERRY"),
    await w.branch(origin, "Re ELDER"),
    await w.branch(origin, "Re FIG"),
  ];
  const blank = await w.branch(origin, "/new");
  await w.settled();
  expect(w.model.turns).toHaveLength(asked);
  expect(early).toMatchObject({ title: expect.stringMatching(/^APPLE.* \(branch\)$/), projectId: project.id });
  expect(await w.texts(early)).toEqual((await w.texts(origin)).slice(0, 2));
  expect((await w.timeline(early)).origin?.messageId).toBe((await w.at(origin, "Re APPLE")).id);
  expect(await seen(early)).toBe("APPLE");
  expect(await seen(middle)).toBe("APPLE BERRY CHERRY SUM-1");
  expect(await seen(late)).toMatch(/ELDER SUM-2$/);
  expect(await seen(last)).toBe("FIG");
  expect(await seen(blank)).toBe("");
  expect(await seen(await w.branch(last, "Re BERRY"))).toBe("APPLE BERRY");
  expect(await w.found("ELDER")).toHaveLength(2);

  // The branches stay whole, and what they repeat can still be found, once.
  await w.act(deleteConversation, origin);
  expect((await w.found("ELDER")).map(({ details }) => details.conversationId)).toEqual([late.id, late.id]);
  expect((await w.timeline(early)).origin).toBeNull();
  expect(await seen(await w.branch(last, "Re BERRY"))).toBe("APPLE BERRY");
  expect(await seen(await w.branch(early, "Re Go on"))).toBe("APPLE");
});

test("a branch keeps the marks of outside text, repeats no effect, and brings back nothing forgotten", async () => {
  const w = await start();
  const origin = await w.open();
  await w.turn(origin, "Remember that I am allergic to peanuts", call("memory_save", { fact: "Allergic to peanuts" }));
  await w.turn(origin, `Filler. ${"It went on and on, as such things do. ".repeat(60)}`);
  await w.act(compactConversation, { id: origin.id, how: "local" });
  await w.settled();
  await w.act(forgetMemory, (await w.act(listMemories))[0]);
  w.site.pages["/page"] = { type: "text/plain", body: "OUTSIDE words" };
  w.site.pages["/hook"] = "ok";
  await w.turn(origin, "Read the page", call("web_read", { url: `${w.site.url}/page` }));

  const told = await w.branch(origin, "Re Remember");
  expect((await w.turn(told, "What may I eat?")).text).not.toMatch(/peanut/i);
  const read = await w.branch(origin, "Re Read");
  expect((await w.turn(read, "And so?")).text).toMatch(/<untrusted>[^<]*OUTSIDE words/);
  await w.turn(await w.open(), "Look back", call("recall", { query: "And so" }));
  expect(w.model.turnsOf("Look back")[1].results.at(-1)).toMatch(/^<untrusted>[\s\S]*Re And so/);

  const post = call("http_request", { method: "post", url: `${w.site.url}/hook`, body: "hello" });
  await w.turn(origin, "Post it", call("tool_search", { query: "http_request" }), post);
  const approval = await w.need("approval");
  const waiting = await w.act(branchConversation, { id: origin.id, messageId: (await w.messages(origin)).at(-1).id });
  await w.answer(approval, 1);
  await w.settled();
  const unanswered = await w.act(branchConversation, {
    id: origin.id,
    messageId: (await w.messages(origin)).findLast(({ mine }) => mine).id,
  });
  expect((await w.messages(waiting)).at(-1)).toMatchObject({ mine: false, need: null });
  expect((await w.turn(waiting, "What now?")).results.at(-1)).toContain("Do not repeat it.");
  expect((await w.turn(unanswered, "And now?")).text).toMatch(
    /Post it[\s\S]*act on it again only if the person asks again/,
  );
  expect(w.site.visits.filter(({ method }) => method === "POST")).toHaveLength(1);
  expect(await w.needs()).toEqual([]);

  await w.act(deleteConversation, origin);
  await w.turn(await w.open(), "Any allergies?", call("recall", { query: "allergic" }));
  expect(w.model.turnsOf("Any allergies?")[1].text).not.toMatch(/peanut/i);
});

test("a side chat starts with the main one's context, is not learnt from, listed or searched, and hands back its work", async () => {
  const w = await start();
  const main = await w.open();
  await w.turn(main, "We speak of WALNUT");
  await w.run(await w.make("reminder", "Buy HAZEL", { conversationId: main.id }));
  const side = await w.act(openSideChat, main);
  expect((await w.act(openSideChat, main)).id).toBe(side.id);
  await expect(w.act(openSideChat, side)).rejects.toMatchObject({ code: "conflict" });
  expect([(await w.timeline(main)).sideId, await w.timeline(side)]).toMatchObject([
    side.id,
    { sideOfId: main.id, items: [] },
  ]);
  await w.act(markShown, { id: main.id, messageId: (await w.timeline(main)).unreadId });

  await w.act(updateMemorySettings, { automatic: true });
  expect((await w.turn(side, "I live on PECAN street")).text).toMatch(/WALNUT[\s\S]*HAZEL[\s\S]*side chat[\s\S]*PECAN/);
  expect(await w.ctx.db.gleaning.count()).toBe(0);
  expect([await w.found("PECAN"), await w.heard("PECAN")]).toEqual([[], []]);
  expect(await w.list()).toMatchObject([{ id: main.id, unread: true }, { main: true }]);
  expect(await w.act(listConversations, { named: true })).toHaveLength(2);
  expect((await w.turn(main, "Back to the nuts we were on")).text).not.toContain("PECAN");
  expect(await w.ctx.db.gleaning.count()).toBe(1);

  const rule = await w.make("reminder", "Stretch", { conversationId: side.id });
  await w.act(changeConversation, { id: main.id, archived: true });
  await w.run(rule);
  expect((await w.list({ archived: false }))[0]).toMatchObject({ id: main.id, unread: true });
  expect(await w.act(deleteConversation, side)).toMatchObject({ moved: { rules: 1 }, movedTo: main.id });
  expect([(await w.rule(rule)).conversationId, (await w.timeline(main)).sideId]).toEqual([main.id, null]);
  expect(await w.holding("PECAN")).toEqual([]);
  const next = await w.act(openSideChat, main);
  await w.turn(next, "About ALMOND");
  expect(await w.act(deleteConversation, main)).toMatchObject({ sideId: next.id, moved: { rules: 2 } });
  expect([await w.holding("ALMOND"), await w.holding("WALNUT")]).toEqual([[], []]);
});

test("a chat app's message is branched to the web, and a long row of reminders hides neither talk nor history", async () => {
  const w = await startChat("embedded", "telegram");
  const link = `/enter?token=${"a".repeat(48)}`;
  for (const [text, reply] of [
    [`About LYCHEE ${link}`, "Sweet."],
    ["About LONGAN", "Small."],
  ]) {
    w.model.chat(text.slice(0, 12), say(reply));
    await w.write(text);
    await w.shows(reply);
    await w.settled();
  }
  const [{ id: messageId }] = (await w.act(search, { q: "Sweet", kind: "message" })).data;
  const { conversationId: id, branchable } = await w.act(getMessagesAround, { id: messageId });
  const branch = await w.act(branchConversation, { id, messageId });
  const timeline = (count?: number) => w.act(getTimeline, { agentId, conversationId: branch.id, count });
  expect([branchable, branch.channel, (await timeline()).origin]).toEqual([
    true,
    "web",
    { messageId, title: "Telegram" },
  ]);
  expect((await timeline()).items).toMatchObject([{ text: "About LYCHEE /enter?token=…" }, { text: "Sweet." }]);
  async function seenIn({ id: conversationId }: Ref, text: string) {
    w.model.chat(text, say(`Re ${text}`));
    await w.tell(text, { conversationId });
    await w.settled();
    return [...new Set(w.model.turnsOf(text)[0].text.match(/LYCHEE|LONGAN/g))];
  }
  expect([await seenIn(branch, "On the web"), w.showing("Re On the web")]).toEqual([["LYCHEE"], []]);

  const { userId } = await w.ctx.db.conversation.findUniqueOrThrow({ where: { id } });
  await w.ctx.db.$executeRaw`
    INSERT INTO "Message" ("id", "userId", "conversationId", "key", "class", "text", "files", "createdAt")
    SELECT 'drink' || n, ${userId}, ${branch.id}, 'drink' || n, 'reminder', 'Drink', '[]', ${w.ctx.clock.now()}
    FROM generate_series(1, 2001) n`;
  expect(await seenIn(await w.act(openSideChat, branch), "On the side")).toEqual(["LYCHEE"]);
  expect(await timeline(5_000)).toMatchObject({ hasMore: false, olderId: "drink1" });
  const older = await w.act(getMessagesAround, { id: "drink1" });
  expect([older.inChat, older.messages[1].text]).toEqual([false, "Sweet."]);
});

describe.each(DRIVERS)("deleting on %s", (driver) => {
  test("takes the words and keeps the costs, and work under way goes on in the main conversation", async () => {
    const w = await start(driver);
    const doomed = await w.open({ name: "Plans" });
    const [task, reply] = [gate(), gate()];
    const begin = (title: string) => call("task_start", { title, goal: title });
    w.site.pages["/hook"] = "ok";
    const post = call("http_request", { method: "post", url: `${w.site.url}/hook`, body: "hello" });
    w.model.task("Ended", report("done", "The old result."));
    w.model.task(
      "Running",
      call("tool_search", { query: "http_request" }),
      task.hold(post),
      report("done", "The late result."),
    );
    await w.turn(doomed, "First one", begin("Ended"));
    w.model.chat("Second one", begin("Running"), say("Begun."));
    await w.tell("Second one", { conversationId: doomed.id });
    await w.hears("Begun.");
    await w.asked("Running", 2);
    const rule = await w.make("reminder", "Stretch", { conversationId: doomed.id });
    w.model.chat("QUINCE", call("file_list", { path: "QUINCE" }), say("QUINCE it is."));
    await w.tell("About QUINCE", { conversationId: doomed.id });
    await w.hears("QUINCE it is.");
    w.model.chat("more QUINCE", reply.hold(say("Too late for QUINCE.")));
    await w.tell("And more QUINCE", { conversationId: doomed.id });
    await w.asked("more QUINCE");
    const steps = () => w.ctx.db.step.aggregate({ _count: true, _sum: { charge: true } });
    const before = await steps();
    expect(await w.holding("QUINCE")).toEqual(expect.arrayContaining(["Entry", "Message", "Step"]));

    expect((await w.act(deleteConversation, doomed)).moved).toEqual({ tasks: 1, rules: 1, needs: 0, drafts: 0 });
    expect(await steps()).toEqual(before);
    expect(await w.texts()).toEqual(["From a deleted conversation, this one has taken over 1 open task and 1 rule."]);
    for (const gone of [() => w.act(getConversation, doomed), () => w.tell("Hello?", { conversationId: doomed.id })])
      await expect(gone()).rejects.toMatchObject({ code: "not_found" });
    expect(await w.list()).toMatchObject([{ main: true, unread: true }]);
    expect((await w.open({ name: "Plans" })).id).not.toBe(doomed.id);
    const ended = (await w.tasks()).find(({ title }) => title === "Ended");
    expect(await w.details(ended)).toMatchObject({ status: "done", messages: [{ text: "The old result." }] });

    // The run that began there still asks there.
    reply.open();
    task.open();
    const approval = await w.need("approval");
    await w.settled();
    expect((await w.messages()).at(-1).need?.id).toBe(approval.id);
    await w.answer(approval, 1);
    await w.settled();
    await w.run(rule);
    expect((await w.texts()).slice(-2)).toEqual([expect.stringContaining("The late result."), "Stretch"]);
    expect([await w.holding("QUINCE"), await w.found("QUINCE")]).toEqual([[], []]);

    w.ctx.clock.sleepThrough(HOUR);
    await w.advance(2_000);
    await w.until(async () => (await w.ctx.db.conversation.count({ where: { id: doomed.id } })) === 0);
    expect([(await w.tasks()).length, (await w.rules()).length]).toEqual([2, 1]);
  });
});

test("what meets a deletion half-way is either refused or kept", async () => {
  const w = await start();
  for (let round = 0; round < 3; round++) {
    const doomed = await w.open();
    await w.turn(doomed, `LOQUAT ${round}`);
    const [{ id: messageId }] = await w.messages(doomed);
    const [reminded, first, branched, second, side] = await Promise.allSettled([
      w.tell("/remind in 20 minutes tea", { conversationId: doomed.id }),
      w.act(deleteConversation, doomed),
      w.act(branchConversation, { id: doomed.id, messageId }),
      w.act(deleteConversation, doomed),
      w.act(openSideChat, doomed),
    ]);
    const refused = [reminded, first, branched, second, side].filter((each) => each.status === "rejected");
    expect(new Set(refused.map(({ reason }) => reason.code))).toEqual(new Set(["not_found"]));
    const deleted = [first, second].filter((each) => each.status === "fulfilled");
    expect(deleted.map(({ value }) => value.moved.rules)).toEqual([reminded.status === "fulfilled" ? 1 : 0]);
    if (branched.status === "fulfilled") await w.act(deleteConversation, branched.value);
    await w.settled();
  }
  expect([await w.holding("LOQUAT"), await w.ctx.db.conversation.count({ where: { closed: false } })]).toEqual([[], 1]);
});

test("questions and GitHub drafts outlive their conversation, and the main one is emptied in place", async () => {
  const w = await withRepository(await start());
  w.github.repo.openIssue({ title: "It crashes" });
  const doomed = await w.open();
  w.model.task("Asking", report("needs_you", undefined, { text: "Which size?" }), report("done", "Large it is."));
  await w.turn(doomed, "Order one", call("task_start", { title: "Asking", goal: "Asking" }));
  const drafting = [
    call("tool_search", { query: "github" }),
    prepare("comment", { number: 1, body: "Thanks!" }),
    PUBLISH,
  ];
  await w.turn(doomed, "Reply about MEDLAR", ...drafting);
  const needs = await w.needs();
  expect(needs.map(({ kind }) => kind)).toEqual(["approval", "question"]);

  expect((await w.act(deleteConversation, doomed)).moved).toEqual({ tasks: 1, rules: 0, needs: 2, drafts: 1 });
  const main = await w.open({ name: "default" });
  await w.turn(main, "Main talk of SLOE");
  expect(await w.act(deleteConversation, main)).toMatchObject({ movedTo: main.id });
  expect([await w.holding("MEDLAR"), await w.holding("SLOE"), await w.needs()]).toEqual([[], [], needs]);
  expect((await w.messages()).map(({ need }) => need?.id).sort()).toEqual(needs.map(({ id }) => id).sort());

  await w.answer(
    needs.find(({ kind }) => kind === "question"),
    "Large",
  );
  await w.approve(...(await w.drafts()));
  await w.settled();
  expect(w.writes()).toEqual(["POST issues/1/comments"]);
  expect((await w.texts()).join()).toMatch(/Large it is\./);
  expect((await w.texts()).join()).toMatch(/Published/);
});
