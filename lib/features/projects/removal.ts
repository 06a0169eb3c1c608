import { z } from "zod";
import type { Scope, Tx } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import { Refusal } from "@/lib/platform/errors";
import { type Actor, ById, type Procedure, procedure } from "@/lib/platform/operation";
import { filesOf, placeOf } from "./files";
import { requireProject } from "./project";
import { workIn } from "./work";

/** Halts what would otherwise go on by itself without the project's limits. A refusal of the deletion undoes it. */
export type ProjectHeir = (tx: Tx, user: Actor, projectId: string) => Promise<void>;

declare module "@/lib/platform/ctx" {
  interface Seams {
    projectHeirs: readonly ProjectHeir[];
  }
}

/** Deleting it deletes `files` and `memories`, and pauses `rules`. */
export type Contents = { files: number; memories: number; rules: number };

export const getProjectContents: Procedure<ById, Contents> = procedure(ById, async (ctx, user, { id }) => {
  const [project, userId] = [await requireProject(ctx, user.id, id), user.id];
  const standing = { kind: { not: "reminder" }, state: { not: "ended" } };
  return {
    files: (await filesOf(ctx, userId, project)).length,
    memories: await ctx.db.memory.count({ where: { userId, projectId: id } }),
    rules: await ctx.db.rule.count({ where: { userId, ...standing, ...workIn(id) } }),
  };
});

/** A run that is still queued has pinned nothing, and would start without the project's limits. */
async function isAtWork({ db }: Scope, userId: string, id: string): Promise<boolean> {
  const [row] = await db.$queryRaw<{ busy: boolean }[]>`
    SELECT EXISTS (SELECT FROM "Run" r JOIN "Thread" t ON t."id" = r."threadId"
      LEFT JOIN "Task" k ON k."threadId" = t."id"
      LEFT JOIN "Conversation" c ON c."id" = COALESCE(k."conversationId", t."subject")
      WHERE r."userId" = ${userId} AND r."endedAt" IS NULL
        AND ${id} IN (r."pins"->>'project', k."projectId", c."projectId")) AS "busy"`;
  return row?.busy ?? false;
}

/** Its conversations, tasks and rules stay. Its files and memories go, but only if `withContents` says so. */
export const deleteProject: Procedure<ById & { withContents: boolean }, ById> = procedure(
  z.object({ id: z.string().max(100), withContents: z.union([z.boolean(), z.stringbool()]).default(false) }),
  async (ctx, user, { id, withContents }) => {
    const project = await requireProject(ctx, user.id, id);
    const { files, memories } = await getProjectContents.run(ctx, user, { id });
    if (files + memories > 0 && !withContents) {
      throw new Refusal(
        "conflict",
        `Its files (${files}) and memories (${memories}) would be deleted with it. To do that, send withContents=true.`,
        `项目里的 ${files} 个文件和 ${memories} 条记忆会一并删除。确定要删，请加上 withContents=true。`,
      );
    }
    await transact(ctx, "inbound", async (tx) => {
      for (const inherit of tx.seams.projectHeirs) await inherit(tx, user, id);
      await tx.db.$executeRaw`SELECT FROM "Project" WHERE "id" = ${id} FOR UPDATE`;
      if (await isAtWork(tx, user.id, id)) {
        throw new Refusal(
          "conflict",
          "A reply or a task of this project is under way. Let it finish, or stop it, and try again.",
          "这个项目还有未结束的回复或任务。请等它完成，或先停止，再删除。",
        );
      }
      await tx.db.project.deleteMany({ where: { id, userId: user.id } });
      tx.live.changed(tx, user.id);
    });
    await ctx.files.remove(placeOf(user.id, project));
    return { id };
  },
);
