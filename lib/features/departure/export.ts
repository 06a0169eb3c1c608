import { withoutLinkSecrets } from "@/lib/core/accounts/links";
import { ownSkillFiles } from "@/lib/features/extensions/skills/operations";
import type { Ctx } from "@/lib/platform/ctx";
import { isRefusal, type Refusal } from "@/lib/platform/errors";
import { safeName, workspaceOf } from "@/lib/platform/files/paths";
import { type Actor, NoInput, type Procedure, procedure } from "@/lib/platform/operation";
import { oneLine } from "@/lib/platform/text";
import { NOT_EXPORTED, ownedTables, type Table } from "./tables";
import { TEXTS } from "./texts";

type Member = { name: string; lastModified: Date; input: Uint8Array | AsyncIterable<Uint8Array> | string };

const PAGE = 200;
/** Secrets, a service's tokens, and the name of a stranger who wrote to a bot. */
const WITHHELD = /hash$|cipher$|secret$|token$|^(context|cursor|stranger|typing)$/i;
/** Columns that a person may have typed a key into. */
const TYPED = ["Hook.url", "Hook.command"];
/** A value from `secrets.seal`, as settings and payloads hold them. */
const SEALED = /(?<!\\)"[\da-f]{8}\.[\w-]{38,}"/g;

const quote = (name: string): string => `"${name}"`;

/** A JSON array with a row on each line. Postgres writes the JSON, so no number loses digits. */
async function* rowsOf({ db }: Ctx, userId: string, { name, key, columns, own }: Table): AsyncGenerator<string> {
  const open = columns.filter((column) => !WITHHELD.test(column) && !TYPED.includes(`${name}.${column}`));
  const [order, shown] = [key, open].map((list) => list.map(quote).join());
  const beyond = `(${order}) > (SELECT ${order} FROM json_populate_record(NULL::"${name}", $2::text::json))`;
  yield "[";
  for (let after: string | undefined, full = true; full; ) {
    const rows: { row: string; place: string }[] = await db.$queryRawUnsafe(
      `SELECT (SELECT to_json(r)::text FROM (SELECT ${shown}) r) AS "row", (SELECT to_json(k)::text FROM (SELECT ${order}) k) AS "place"
       FROM (SELECT * FROM "${name}" WHERE ${own} ${after ? `AND ${beyond}` : ""} ORDER BY ${order} LIMIT ${PAGE}) page ORDER BY ${order}`,
      ...(after ? [userId, after] : [userId]),
    );
    if (rows.length > 0) yield `${after ? "," : ""}\n${rows.map(({ row }) => row.replace(SEALED, "null")).join(",\n")}`;
    [after, full] = [rows.at(-1)?.place, rows.length === PAGE];
  }
  yield "\n]\n";
}

async function* transcriptOf({ db }: Ctx, user: Actor, conversationId: string, agent: string): AsyncGenerator<string> {
  const time = new Intl.DateTimeFormat("sv", { timeZone: user.timezone, dateStyle: "short", timeStyle: "short" });
  for (let after: number | undefined = 0; after !== undefined; ) {
    const where = { userId: user.id, conversationId, seq: { gt: after } };
    const page: Awaited<ReturnType<typeof db.message.findMany>> = await db.message.findMany({
      where,
      orderBy: { seq: "asc" },
      take: PAGE,
    });
    for (const { class: kind, text, files, createdAt } of page) {
      const attached = [files].flat().map((file) => `\n📎 ${Reflect.get(Object(file), "path")}`);
      yield `[${time.format(createdAt)}] ${kind === "inbound" ? user.name : agent}\n${text}${attached.join("")}\n\n`;
    }
    after = page.length === PAGE ? page.at(-1)?.seq : undefined;
  }
}

/** A sign-in link that was sent to a chat may still work. */
async function* encoded(texts: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  for await (const text of texts) yield Buffer.from(withoutLinkSecrets(text));
}

/** Read only as the download gets to each, so memory holds one file or one page of rows. */
async function* membersOf(ctx: Ctx, user: Actor, tables: Table[]): AsyncGenerator<Member> {
  const { db, files } = ctx;
  const [now, t, where] = [ctx.clock.now(), TEXTS[user.locale], { userId: user.id }];
  const text = (name: string, texts: AsyncIterable<string>): Member => ({
    name,
    lastModified: now,
    input: encoded(texts),
  });

  const include = { agent: { select: { name: true } }, channel: { select: { kind: true } } };
  for (const { id, title, agent, channel } of await db.conversation.findMany({ where, include })) {
    const name = safeName([agent.name, channel.kind, title].filter(Boolean).join(" ").replace(/[\\/]/g, " "));
    yield text(`conversations/${name} ${id}.txt`, transcriptOf(ctx, user, id, oneLine(agent.name)));
  }
  for (const table of tables) yield text(`tables/${table.name}.json`, rowsOf(ctx, user.id, table));

  const leftOut: string[] = [];
  const leaveOut = (name: string, why: Refusal): void => void leftOut.push(`${name}: ${why.words[user.locale]}`);
  yield* ownSkillFiles(ctx, user.id, leaveOut);
  for (const agent of await db.agent.findMany({ where, select: { id: true } })) {
    const workspace = workspaceOf(user.id, agent.id);
    for (const { path, modifiedAt } of await files.list(workspace)) {
      const name = `files/${agent.id}/${path}`;
      const input = await files.read(`${workspace}/${path}`).catch((error: unknown) => {
        if (!isRefusal(error)) throw error;
        leaveOut(name, error);
        return null;
      });
      if (input) yield { name, lastModified: modifiedAt, input };
    }
  }
  // Last, since it names what could not be read.
  yield {
    name: "README.txt",
    lastModified: now,
    input: t.readme(user.name, now.toISOString(), user.timezone, leftOut),
  };
}

async function* logged(ctx: Ctx, members: AsyncIterable<Member>): AsyncGenerator<Member> {
  try {
    yield* members;
  } catch (error) {
    ctx.log.error({ err: error }, "An export broke off");
    throw error;
  }
}

/** All of the user's data as a zip stream. One that fails midway breaks off, and so cannot pass for whole. */
export const exportAccount: Procedure<object, { name: string; zip: ReadableStream<Uint8Array> }> = procedure(
  NoInput,
  async (ctx, user) => {
    const { makeZip } = await import("client-zip");
    const tables = (await ownedTables(ctx)).filter(({ name }) => !NOT_EXPORTED[name]);
    const name = `errand-export-${ctx.clock.now().toISOString().slice(0, 10)}.zip`;
    return { name, zip: makeZip(logged(ctx, membersOf(ctx, user, tables))) };
  },
);
