import { z } from "zod";
import { isNamed, isOnWeb, requireConversation, webConversation } from "@/lib/core/conversations/conversations";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Conversation } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { ById, type Command, command, type Procedure, procedure } from "@/lib/platform/operation";
import { changedOptions, OptionFields, type RunOptions, StoredOptions } from "./options";
import { holdProject } from "./project";

const Id = z.string().max(100);

/** A side chat has the project and the options of the conversation that it is beside. */
async function requireMain(scope: Scope, userId: string, id: string): Promise<Conversation> {
  const conversation = await requireConversation(scope, userId, id);
  if (isOnWeb(conversation) && !conversation.sideOfId) return conversation;
  throw new Refusal(
    "conflict",
    "Only a web conversation has a project or options of its own. A side chat follows its conversation.",
    "只有网页对话可以设置项目和选项，侧边对话跟随它所在的对话。",
  );
}

async function save(
  tx: Tx,
  { id, userId }: Conversation,
  data: { projectId?: string | null; options?: RunOptions },
): Promise<void> {
  await tx.db.conversation.updateMany({ where: { userId, OR: [{ id }, { sideOfId: id }] }, data });
}

type Placing = ById & { projectId: string | null };

/** A run under way keeps the project that it began in, and has the new one's limits too from its next call on. */
export const placeConversation: Command<Placing, Placing> = command(
  z.strictObject({ id: Id, projectId: Id.min(1).nullable() }),
  async (tx, user, { id, projectId }) => {
    const conversation = await requireMain(tx, user.id, id);
    const project = projectId && (await holdProject(tx, user.id, projectId));
    if (project && !isNamed(conversation)) {
      throw new Refusal(
        "conflict",
        "An agent's main chat cannot be in a project. Start a new one there, or branch this one.",
        "助手的主对话不能放进项目。请在项目里新建对话，或者从这里分支出一个。",
      );
    }
    if (project && project.agentId !== conversation.agentId) {
      throw new Refusal(
        "conflict",
        "projectId: that project is another agent's, and a conversation stays with its own.",
        "这个项目属于另一个助手，对话不能更换助手。",
      );
    }
    await save(tx, conversation, { projectId });
    return { id, projectId };
  },
);

export const getRunOptions: Procedure<ById, RunOptions> = procedure(ById, async (ctx, user, { id }) =>
  StoredOptions.parse((await requireConversation(ctx, user.id, id)).options),
);

const Changes = z.strictObject(OptionFields).partial();

/** They hold from its next run on. */
export const updateRunOptions: Command<Partial<RunOptions> & ById, RunOptions> = command(
  Changes.extend({ id: Id }),
  async (tx, user, { id, ...changes }) => {
    await tx.db.$executeRaw`SELECT FROM "Conversation" WHERE "id" = ${id} AND "userId" = ${user.id} FOR NO KEY UPDATE`;
    const conversation = await requireMain(tx, user.id, id);
    const options = await changedOptions(tx, user.id, StoredOptions.parse(conversation.options), changes);
    await save(tx, conversation, { options });
    return options;
  },
);

/** The same for an agent's default conversation, which may not be there yet. */
export const updateDefaultOptions: Command<Partial<RunOptions> & { agentId: string }, RunOptions> = command(
  Changes.extend({ agentId: Id }),
  async (tx, user, { agentId, ...changes }) =>
    updateRunOptions.run(tx, user, { ...changes, id: (await webConversation(tx, user.id, agentId)).id }),
);
