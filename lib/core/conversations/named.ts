// Web conversations beside the default one: making them, their titles, and the folder of this machine that one may have.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { plain } from "@/lib/core/accounts/fields";
import { lockUser } from "@/lib/core/accounts/users";
import { addGrant, dropGrants, requireGranter } from "@/lib/core/agents/grants";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Conversation } from "@/lib/platform/db/generated/client";
import { transact } from "@/lib/platform/db/transact";
import { Refusal } from "@/lib/platform/errors";
import { grantableFolder, within } from "@/lib/platform/files/mounted";
import type { FileRef } from "@/lib/platform/files/types";
import { newId } from "@/lib/platform/ids";
import { ById, type Command, command, type Procedure, procedure } from "@/lib/platform/operation";
import { oneLine } from "@/lib/platform/text";
import {
  conversationOf,
  DEFAULT,
  ensureConversation,
  holderOf,
  holdWebConversation,
  isNamed,
  type Listed,
  requireConversation,
  updateConversation,
  webConversation,
} from "./conversations";
import { titleOf } from "./title";
import { noteShown } from "./unread";

export const Name: z.ZodType<string, string> = z
  .string()
  .max(200)
  .transform((name) => oneLine(plain(name)))
  .pipe(z.string().regex(/^\P{C}{1,60}$/u, "use 1 to 60 visible characters"));

/** Unlike a name it stays as it was typed, with Chinese punctuation and the joiners that emoji need. */
export const Title: z.ZodType<string, string> = z
  .string()
  .max(400)
  .transform(oneLine)
  .pipe(z.string().regex(/^\P{C}(?:\P{C}|[\u200c\u200d]){0,59}$/u, "use 1 to 60 visible characters"));

/** The web conversation that has this name, or else this title, whatever the case. It is made if there is none. */
export async function namedConversation(tx: Tx, userId: string, agentId: string, name: string): Promise<Conversation> {
  const usual = await webConversation(tx, userId, agentId);
  const among = { userId, agentId, channelId: usual.channelId };
  const address = name.toLowerCase();
  if (address === DEFAULT) return usual;
  // Compared here, since what the database takes for one letter depends on its locale.
  const all = await tx.db.conversation.findMany({
    where: { ...among, closed: false, sideOfId: null },
    select: { id: true, address: true, title: true },
    orderBy: [{ createdAt: "asc" }, { id: "asc" }],
  });
  const found =
    all.find((each) => each.address === address) ?? all.find(({ title }) => plain(title).toLowerCase() === address);
  return found ? requireConversation(tx, userId, found.id) : ensureConversation(tx, { ...among, address }, name);
}

/** A new web conversation with no name. Given another, it is in that one's project and has its run options. */
export async function addConversation(
  tx: Tx,
  { userId, agentId, ...like }: Pick<Conversation, "userId" | "agentId"> & Partial<Conversation>,
  own: Partial<Pick<Conversation, "title" | "sideOfId" | "branchedAtId">> = {},
): Promise<Conversation> {
  const { channelId } = await webConversation(tx, userId, agentId);
  const id = newId();
  const inherited = { projectId: like.projectId, options: like.options ?? undefined };
  const data = { ...own, ...inherited, id, userId, agentId, channelId, address: id, createdAt: tx.clock.now() };
  return tx.db.conversation.create({ data });
}

/** Gives one that has no title the start of the person's first message. */
export async function titleFrom(tx: Tx, conversation: Conversation, text: string, files: FileRef[]): Promise<void> {
  if (conversation.title || conversation.sideOfId || !isNamed(conversation)) return;
  const title = titleOf(text) || titleOf(files.map(({ path }) => basename(path)).join(", "));
  if (title) await updateConversation(tx, conversation.id, { title });
}

function requireListed(conversation: Conversation): void {
  if (isNamed(conversation) && !conversation.sideOfId) return;
  throw new Refusal(
    "conflict",
    "An agent's main chat and a side chat cannot be renamed or archived.",
    "助手的主对话和侧边对话不能重命名或归档。",
  );
}

export const changeConversation: Command<ById & { title?: string; archived?: boolean }, Listed> = command(
  z
    .object({ id: z.string().max(100), title: Title.optional(), archived: z.boolean().optional() })
    .refine(({ title, archived }) => title !== undefined || archived !== undefined, "give title or archived"),
  async (tx, user, { id, title, archived }) => {
    const conversation = await holdWebConversation(tx, user.id, id);
    requireListed(conversation);
    if (title !== undefined) await updateConversation(tx, id, { title });
    if (archived !== undefined)
      await updateConversation(tx, id, { archivedAt: archived ? (conversation.archivedAt ?? tx.clock.now()) : null });
    if (archived) await noteShown(tx, user.id, [id, ...(await sideOf(tx, id).then((side) => (side ? [side.id] : [])))]);
    return conversationOf(tx, user, id);
  },
);

export function sideOf(scope: Scope, id: string): Promise<Conversation | null> {
  return scope.db.conversation.findUnique({ where: { sideOfId: id } });
}

export const getConversation: Procedure<ById, Listed> = procedure(ById, (ctx, user, { id }) =>
  conversationOf(ctx, user, id),
);

function folderName(path: string): string {
  const letters = plain(basename(path)).replace(/[^\p{L}\p{N}_-]+/gu, "-");
  return [...letters].slice(0, 40).join("").replace(/^-|-$/g, "") || "folder";
}

/** Grants a folder to this conversation's chat and tasks alone, in place of any that it had. */
export const workInFolder: Procedure<ById & { path: string; writable: boolean }, Listed> = procedure(
  z.object({ id: z.string().max(100), path: z.string().min(1).max(1_000), writable: z.boolean().default(false) }),
  async (ctx, user, { id, path, writable }) => {
    const conversation = await requireConversation(ctx, user.id, id);
    requireGranter(user);
    if (!isNamed(conversation)) {
      throw new Refusal(
        "conflict",
        "Only a named conversation can have a folder. For the others, grant it to the agent in Settings.",
        "只有命名的对话可以有自己的文件夹。其他对话请在设置里把文件夹授权给助手。",
      );
    }
    const target = await grantableFolder(ctx.config, path);
    // `--cwd .` is easily typed in the checkout.
    const settings = join(process.cwd(), ".env");
    if (within(target, settings) && existsSync(settings)) {
      throw new Refusal(
        "invalid_input",
        `path: it holds Errand's own settings, ${settings}. Choose another folder.`,
        `这个文件夹里有 Errand 自己的配置文件 ${settings}，请换一个。`,
      );
    }
    return transact(ctx, "inbound", async (tx) => {
      await lockUser(tx, user.id);
      const grantee = { agentId: conversation.agentId, holder: holderOf(id) };
      await dropGrants(tx, user.id, grantee);
      await addGrant(tx, user.id, grantee, { kind: "folder", name: folderName(target), target, writable });
      return conversationOf(tx, user, id);
    });
  },
);

/** It holds no longer from the next call on, also in a run that is under way. */
export const leaveFolder: Command<ById, Listed> = command(ById, async (tx, user, { id }) => {
  const { agentId } = await requireConversation(tx, user.id, id);
  await dropGrants(tx, user.id, { agentId, holder: holderOf(id) });
  return conversationOf(tx, user, id);
});
