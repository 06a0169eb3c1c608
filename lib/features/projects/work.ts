// A task or a rule is in the project that it was begun in or, if there was none, in that of its conversation.

import type { ModelSet } from "@/lib/core/agents/model-choice";
import type { Pins } from "@/lib/core/runs/run";
import type { Scope, Tx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { StoredOptions, withOptions } from "./options";
import { holdProject, type Project, requireProject } from "./project";

export type Work = { userId: string; conversationId: string; projectId?: string | null };

export async function projectIdOf({ db }: Scope, { userId, conversationId, projectId }: Work): Promise<string | null> {
  if (projectId) return projectId;
  const found = await db.conversation.findFirst({ where: { id: conversationId, userId }, select: { projectId: true } });
  return found?.projectId ?? null;
}

export async function projectOfWork(tx: Tx, work: Work): Promise<Project | null> {
  const id = await projectIdOf(tx, work);
  return id ? holdProject(tx, work.userId, id) : null;
}

/** The same outside a transaction. */
export async function findProjectOf(scope: Scope, work: Work): Promise<Project | null> {
  const id = await projectIdOf(scope, work);
  return id ? requireProject(scope, work.userId, id) : null;
}

/** An agent's models, with what a project chose in their place. */
export function modelsIn(project: Project | null, models: ModelSet | null): ModelSet | null {
  return project && models ? withOptions(models, project) : models;
}

/** The same with what its conversation chose over that, as a turn there would have them now. */
export async function modelsOfTurn(tx: Tx, work: Work, models: ModelSet | null): Promise<ModelSet | null> {
  const usual = modelsIn(await projectOfWork(tx, work), models);
  const where = { id: work.conversationId, userId: work.userId };
  const found = await tx.db.conversation.findFirst({ where, select: { options: true } });
  return usual && withOptions(usual, StoredOptions.parse(found?.options ?? {}));
}

type Where = {
  OR: { projectId?: string | null; conversationId?: string; conversation?: { projectId: string | null } }[];
};

/** The tasks or rules of one project, or with null those of none. */
export function workIn(projectId: string | null): Where {
  return { OR: [{ projectId: null, conversation: { projectId } }, ...(projectId ? [{ projectId }] : [])] };
}

/** What a chat may see and steer: the work of its own project, and any that reports to it and so has its limits. */
export function workReachedBy({ project, conversationId }: Pins): Where {
  return { OR: [...workIn(project ?? null).OR, { conversationId }] };
}

/** Refuses the rest: work outside a project may do more than the chat, and work inside one knows more. */
export async function requireSameProject(scope: Scope, pins: Pins, name: string, work: Work): Promise<void> {
  if (work.conversationId === pins.conversationId || (await projectIdOf(scope, work)) === (pins.project ?? null))
    return;
  const where = pins.project ? "is not this project's" : "belongs to a project";
  throw new Refusal("forbidden", `${name} ${where}. The person can reach it on its page.`);
}
