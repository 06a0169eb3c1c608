import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { hashPassword } from "@/lib/core/accounts/hashes";
import { updateNetwork } from "@/lib/core/accounts/network";
import { startSession } from "@/lib/core/accounts/sessions";
import { createToken } from "@/lib/core/accounts/tokens";
import { findOwner } from "@/lib/core/accounts/users";
import { updateAgent } from "@/lib/core/agents/agents";
import { createProvider, lend } from "@/lib/core/agents/providers";
import { listMessages } from "@/lib/core/conversations/messages";
import { sendMessage } from "@/lib/features/chat/receive";
import { exportAccount } from "@/lib/features/departure/export";
import { deleteAccount, removeUser } from "@/lib/features/departure/leave";
import { NOT_EXPORTED, ownedTables } from "@/lib/features/departure/tables";
import { createRule } from "@/lib/features/rules/operations";
import { startTask } from "@/lib/features/tasks/operations";
import { updateSearchSettings } from "@/lib/features/web/search-settings";
import { saveSecret } from "@/lib/features/web/secrets";
import { writeNote } from "@/lib/features/workspace/edit-notes";
import { uploadFile } from "@/lib/features/workspace/files";
import { beginUpload, putPart } from "@/lib/features/workspace/parts";
import { transact } from "@/lib/platform/db/transact";
import { workspaceOf } from "@/lib/platform/files/paths";
import { perform } from "@/lib/platform/operation";
import { PASSWORD, userOfToken } from "../core/accounts/support";
import { call, report, say, stall } from "../fakes/model";
import { startChat } from "../support/chats";

const KEY = "sk-never-exported";
const MINUTES = 60_000;

/** The owner and Bob share the owner's bot. Each has a word that is in all that they write. */
async function startFamily(driver = "embedded") {
  const world = await startChat(driver, "telegram", "webhook", { settings: { quietHours: null, mergeSeconds: 0 } });
  const { ctx, model, chat } = world;
  const bob = await world.addUser("bob");
  await world.pair(chat.people[1], bob.act);
  const owner = await findOwner(ctx);
  await ctx.db.user.update({ where: { id: owner.id }, data: { passwordHash: await hashPassword(PASSWORD) } });

  async function live(user, word: string, person: string) {
    const act = (operation, input = {}, key?: string) => perform(ctx, user, operation, input, key);
    const agentId = "assistant";
    await act(createProvider, {
      name: word,
      baseUrl: model.url,
      apiKey: model.env.OPENAI_API_KEY,
      model: { name: model.env.OPENAI_MODEL },
    });
    const { token } = await act(createToken, { name: word });
    await act(saveSecret, { name: word, value: KEY, hosts: ["example.com"] });
    await act(updateSearchSettings, { services: { brave: { apiKey: KEY } } });
    model.chat(`${word} 你好`, say(`${word} heard`));
    await chat.write(person, `${word} 你好`);
    await world.shows(`${word} heard`);
    const file = await act(uploadFile, { agentId, name: "报价.txt", bytes: Buffer.from(word) }, "a key");
    const { id } = await act(beginUpload, { id: agentId, name: word, size: word.length });
    await act(putPart, { id, part: 1, bytes: Buffer.from(word) });
    await writeNote(ctx, word, { before: "", after: "", result: word, userId: user.id });
    await act(createRule, { agentId, kind: "reminder", text: word, schedule: { type: "once", in: "30 days" } });
    model.task(
      `${word} asks`,
      call("file_write", { path: "n.txt", content: word }),
      report("needs_you", word, { text: word }),
    );
    await act(startTask, { agentId, title: word, goal: `${word} asks` });
    await world.until(() => ctx.db.need.count({ where: { userId: user.id } }));
    return { user, act, word, token, file };
  }
  // Only the owner's endpoints may be private, but the fake model's host is allowed here.
  ctx.config.allowHosts.push(new URL(model.url).host);
  const people = { owner: await live(owner, "WALNUT", world.me), bob: await live(bob.user, "PECAN", chat.people[1]) };
  await world.settled();

  const tables = async () =>
    (await ctx.db.$queryRaw`SELECT tablename::text AS name FROM pg_tables WHERE schemaname = current_schema()`).map(
      ({ name }) => name,
    );
  /** Every row of every table that the catalogue has, and every file. */
  async function everything() {
    const all = [];
    for (const name of await tables()) {
      for (const { row } of await ctx.db.$queryRawUnsafe(`SELECT to_jsonb(t)::text AS row FROM "${name}" t`))
        all.push(`${name} ${row}`);
    }
    for (const { path } of await ctx.files.list("")) all.push(`file ${path} ${await ctx.files.read(path)}`);
    return all;
  }
  const holding = async (...marks: string[]) =>
    (await everything()).filter((text) => marks.some((mark) => text.includes(mark)));
  /** Their word, and the id of the user and of each of their rows. */
  async function marksOf({ user, word }) {
    const rows = (await holding(`"userId": "${user.id}"`)).map((text) => JSON.parse(text.slice(text.indexOf(" "))));
    return [user.id, word, ...rows.map(({ id }) => id).filter((id) => id?.length >= 16)];
  }
  return { ...world, ...people, tables, holding, marksOf };
}

async function exported({ act }) {
  const zip = new Uint8Array(await new Response((await act(exportAccount)).zip).arrayBuffer());
  return Object.fromEntries(Object.entries(unzipSync(zip)).map(([name, bytes]) => [name, strFromU8(bytes)]));
}

test("an export has all of a user's rows and files, and no secret or word of anyone else's", async () => {
  const { ctx, owner, bob, tables, holding, chat, shows } = await startFamily();
  await chat.write(chat.people[1], "/login");
  const [link] = /(?<=token=)\w+/.exec((await shows("/enter?token=")).text);
  const { id: conversationId } = await ctx.db.conversation.findFirst({ where: { userId: owner.user.id } });
  const many = Array.from({ length: 450 }, (_, at) => ({
    id: `m${at}`,
    key: `m${at}`,
    text: `line ${at};`,
    class: "inbound",
  }));
  await ctx.db.message.createMany({
    data: many.map((row) => ({ ...row, conversationId, userId: owner.user.id, createdAt: new Date(0) })),
  });
  const archive = await exported(owner);

  // A new table needs a `userId`, or a line in tables.ts.
  const owned = await ownedTables(ctx);
  expect((await tables()).filter((name) => !archive[`tables/${name}.json`] && !NOT_EXPORTED[name])).toEqual([]);
  for (const { name, own } of owned.filter(({ name }) => !NOT_EXPORTED[name])) {
    const rows = await ctx.db.$queryRawUnsafe(`SELECT 1 FROM "${name}" WHERE ${own}`, owner.user.id);
    expect(JSON.parse(archive[`tables/${name}.json`]), name).toHaveLength(rows.length);
  }
  expect(archive[`files/assistant/${owner.file.path}`]).toBe("WALNUT");
  const talk = Object.entries(archive)
    .flatMap(([name, text]) => (name.startsWith("conversations/") ? text : []))
    .join("");
  expect(talk).toMatch(/\] owner\nWALNUT 你好\n\n\[.*\] Errand\nWALNUT heard/);
  expect(talk.match(/line \d+;/g)).toEqual(many.map(({ text }) => text));

  const hashes = (await holding("")).join().match(/(?<="\w*[hH]ash": ")[^"]+/g);
  expect(hashes.length).toBeGreaterThan(2);
  for (const [one, other] of [
    [owner, bob],
    [bob, owner],
  ]) {
    const all = JSON.stringify(await exported(one));
    for (const mark of [other.word, other.user.id, KEY, one.token, link, `${ctx.secrets.keyId}.`, ...hashes])
      expect(all).not.toContain(mark);
  }
});

test.each(["embedded", "inngest"])(
  "on %s, a member who leaves is stopped and erased, and the owner is untouched",
  async (driver) => {
    const world = await startFamily(driver);
    const { ctx, owner, bob, holding } = world;
    world.model.task("PECAN for ever", stall());
    await bob.act(startTask, { agentId: "assistant", title: "PECAN", goal: "PECAN for ever" });
    const turn = await world.asked("PECAN for ever");
    const [marks, kept] = [await world.marksOf(bob), await holding("WALNUT")];

    await expect(bob.act(removeUser, owner.user)).rejects.toMatchObject({ code: "not_found" });
    await expect(bob.act(deleteAccount, { name: "owner" })).rejects.toMatchObject({ code: "forbidden" });
    await bob.act(deleteAccount, { name: " Ｂob" }, "a key of its own");
    expect(await userOfToken(ctx, bob.token)).toBeNull();
    await world.addUser("bob");
    await world.until(async () => (await ctx.db.user.count({ where: { id: bob.user.id } })) === 0);
    await world.advance(1_000);
    await turn.aborted;
    await world.settled();
    await ctx.files.write(`${workspaceOf(bob.user.id, "assistant")}/late.txt`, "from a command that was still ending");
    await world.advance(4 * MINUTES);
    await world.until(async () => expect(await holding(...marks)).toEqual([]));
    expect(await holding("WALNUT")).toEqual(kept);
    await world.write("/help");
    await world.shows("/stop");
  },
);

test("an owner who leaves gets an empty account, and a member who used their bot and model keeps everything", async () => {
  const world = await startFamily();
  const { ctx, owner, bob, holding, channel } = world;
  await owner.act(updateNetwork, { allowFakeIp: true });
  const marks = (await world.marksOf(owner)).filter((mark) => mark !== channel.id);
  const providers = await ctx.db.provider.findMany({ where: { userId: owner.user.id } });
  await transact(ctx, "inbound", (tx) => lend(tx, providers[0], 1_000_000));
  await bob.act(updateAgent, {
    id: "assistant",
    model: { providerId: providers[0].id, name: world.model.env.OPENAI_MODEL },
  });
  const kept = await holding("PECAN");
  await expect(owner.act(removeUser, owner.user)).rejects.toMatchObject({ code: "conflict" });
  for (const wrong of [{ name: "owner" }, { password: "wrong" }]) {
    await expect(owner.act(deleteAccount, wrong)).rejects.toMatchObject({ code: "forbidden" });
  }
  await owner.act(deleteAccount, { password: PASSWORD });
  await world.settled();
  await world.advance(4 * MINUTES);
  await world.until(async () => expect(await holding(...marks, ...providers.map(({ id }) => id))).toEqual([]));

  expect(await holding("PECAN")).toEqual(kept);
  expect(await ctx.db.channel.findUnique({ where: { id: channel.id } })).toMatchObject({
    userId: bob.user.id,
    secret: null,
    self: null,
    mode: null,
  });
  world.model.chat("Still here", say("So am I"));
  await bob.act(sendMessage, { to: "agent:assistant", content: "Still here" });
  await world.asked("Still here");
  const heir = await findOwner(ctx);
  expect(await startSession(ctx, { name: "owner", password: PASSWORD }, null)).toMatchObject({ userId: heir.id });
  expect(await world.act(listMessages)).toEqual([]);
  expect(await ctx.db.setting.findMany({ where: { userId: heir.id } })).toMatchObject([{ key: "network" }]);
});

test("an erasure that fails midway goes on to its end", async () => {
  const world = await startFamily();
  const { ctx, bob, holding } = world;
  const marks = await world.marksOf(bob);
  const { remove } = ctx.files;
  let failures = 0;
  ctx.files.remove = async (path) => {
    if (++failures <= 4) throw new Error("the store is down");
    await remove(path);
    if (failures === 5) await ctx.files.write(`${workspaceOf(bob.user.id, "assistant")}/late.txt`, "a straggler's");
  };
  await world.act(removeUser, bob.user);
  await world.until(async () => {
    await world.settled();
    await world.advance(3 * MINUTES);
    return expect(await holding(...marks)).toEqual([]);
  });
  expect(failures).toBeGreaterThan(4);
});

test("every table of a user's rows empties with the user", async () => {
  const { ctx } = await startChat("embedded", "telegram", "webhook");
  const cascading = await ctx.db.$queryRaw`
    WITH RECURSIVE tied(id) AS (
      SELECT '"User"'::regclass::oid
      UNION SELECT conrelid FROM pg_constraint JOIN tied ON confrelid = tied.id WHERE confdeltype = 'c')
    SELECT relname::text AS name FROM pg_class JOIN tied ON oid = tied.id`;
  const loose = (await ownedTables(ctx)).filter(({ name }) => !cascading.some((table) => table.name === name));
  // The erasure sweeps this one itself.
  expect(loose.map(({ name }) => name)).toEqual(["Pulse"]);
});
