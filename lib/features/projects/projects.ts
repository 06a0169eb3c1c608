import { z } from "zod";
import { plain } from "@/lib/core/accounts/fields";
import { lockUser } from "@/lib/core/accounts/users";
import { requireAgent } from "@/lib/core/agents/agents";
import { checkLists, ToolLists } from "@/lib/core/agents/tool-lists";
import type { Scope } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { ById, type Command, command, Paging, type Procedure, procedure } from "@/lib/platform/operation";
import { oneLine } from "@/lib/platform/text";
import { InstructionText } from "./instructions";
import { changedOptions, OptionFields, StoredOptions } from "./options";
import { type Project, ProjectLevel, type ProjectSettings, projectOf, requireProject } from "./project";

const MOST_PROJECTS = 100;

/** Strict, so that a misspelt `level` cannot seem to have taken effect. */
const Settings = z.strictObject({
  name: z.string().max(200).transform(oneLine).pipe(z.string().min(1, "must not be empty").max(60)),
  instructions: InstructionText,
  level: ProjectLevel,
  tools: ToolLists,
  ...OptionFields,
});

const folded = (name: string): string => plain(name).toLowerCase();

/** Under the user's lock. */
async function check(
  scope: Scope,
  userId: string,
  { id, agentId }: Pick<Project, "id" | "agentId">,
  { name, tools }: Partial<ProjectSettings>,
): Promise<void> {
  if (tools) checkLists(scope, tools);
  if (name === undefined) return;
  const others = await scope.db.project.findMany({ where: { userId, agentId, NOT: { id } }, select: { name: true } });
  if (others.some((other) => folded(other.name) === folded(name)))
    throw new Refusal("conflict", `name: this agent has a project "${name}" already.`, `已经有名为“${name}”的项目了。`);
}

export const listProjects: Procedure<Paging & { agentId?: string }, Project[]> = procedure(
  Paging.extend({ agentId: z.string().max(100).optional() }),
  async ({ db }, user, { agentId, limit, offset }) => {
    const where = { userId: user.id, agentId };
    const orderBy = [{ createdAt: "desc" }, { id: "desc" }] as const;
    return (await db.project.findMany({ where, orderBy: [...orderBy], take: limit, skip: offset })).map(projectOf);
  },
);

export const getProject: Procedure<ById, Project> = procedure(ById, (ctx, user, { id }) =>
  requireProject(ctx, user.id, id),
);

export const createProject: Command<Partial<ProjectSettings> & { agentId: string; name: string }, Project> = command(
  Settings.partial().extend({ agentId: z.string().max(100), name: Settings.shape.name }),
  async (tx, user, { model, effort, skills, ...input }) => {
    const [id, userId] = [newId(), user.id];
    await lockUser(tx, userId);
    await requireAgent(tx, userId, input.agentId);
    await check(tx, userId, { id, agentId: input.agentId }, input);
    if ((await tx.db.project.count({ where: { userId } })) >= MOST_PROJECTS)
      throw new Refusal("conflict", `The limit is ${MOST_PROJECTS} projects.`, `最多只能有 ${MOST_PROJECTS} 个项目。`);
    const options = await changedOptions(tx, userId, StoredOptions.parse({}), { model, effort, skills });
    return projectOf(
      await tx.db.project.create({ data: { ...input, id, userId, options, createdAt: tx.clock.now() } }),
    );
  },
);

/** Narrower permissions hold from the next call on. All else holds from the next run. */
export const updateProject: Command<Partial<ProjectSettings> & ById, Project> = command(
  Settings.partial().extend({ id: z.string().max(100) }),
  async (tx, user, { id, model, effort, skills, ...changes }) => {
    await lockUser(tx, user.id);
    const before = await requireProject(tx, user.id, id);
    await check(tx, user.id, before, changes);
    const options = await changedOptions(tx, user.id, before, { model, effort, skills });
    return projectOf(await tx.db.project.update({ where: { id }, data: { ...changes, options } }));
  },
);
