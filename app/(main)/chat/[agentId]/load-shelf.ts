import { load } from "@/app/_server/page";
import { listWebConversations } from "@/lib/core/conversations/list";
import { getConversation } from "@/lib/core/conversations/named";
import type { Timeline } from "@/lib/features/chat/timeline";
import { listProjects } from "@/lib/features/projects/projects";
import { LIST_SIZE, type Shelf } from "./shelf";

async function currentOf({ agent, named, conversationId }: Timeline): Promise<Shelf["current"]> {
  if (!conversationId) return null;
  const own = { id: conversationId, agentId: agent.id };
  if (!named) return { ...own, title: "", main: true, projectId: null, archived: false, folder: null };
  const { title, projectId, archivedAt, folder } = await load(getConversation, named);
  return { ...own, title, main: false, projectId, archived: archivedAt !== null, folder };
}

export async function loadShelf(timeline: Timeline): Promise<Shelf> {
  const agentId = timeline.agent.id;
  const [current, rows, archived, projects] = await Promise.all([
    currentOf(timeline),
    load(listWebConversations, { agentId, archived: false, limit: LIST_SIZE + 1 }),
    load(listWebConversations, { agentId, archived: true, limit: 1 }),
    load(listProjects, { agentId, limit: 200 }),
  ]);
  return {
    agentId,
    current,
    rows,
    hasArchived: archived.length > 0,
    projects: projects.map(({ id, name }) => ({ id, name })),
  };
}
