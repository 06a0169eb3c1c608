import { load, requireUser } from "@/app/_server/page";
import { MESSAGE_LIMIT } from "@/lib/core/conversations/messages";
import { getTimeline, type Timeline } from "@/lib/features/chat/timeline";
import { listTemplates } from "@/lib/features/extensions/templates/operations";
import { isRefusal } from "@/lib/platform/errors";
import { perform } from "@/lib/platform/operation";
import type { Side } from "./side-panel";
import type { Setting } from "./talk";

const PAGE_SIZE = 40;

export type Query = Record<string, string | string[] | undefined>;

/** How far back the address asks a conversation to be shown. A side chat's names have a prefix. */
export function extentOf(query: Query, prefix = ""): { reach?: string; count: number } {
  const [m, count] = [query[`${prefix}m`], query[`${prefix}count`]];
  return {
    reach: typeof m === "string" ? m.slice(0, 100) : undefined,
    count: /^[1-9]\d{0,5}$/.test(String(count)) ? Number(count) : PAGE_SIZE,
  };
}

export async function loadSetting(): Promise<Setting> {
  const [{ user }, found] = await Promise.all([requireUser(), load(listTemplates, { limit: 200 })]);
  const templates = found.map(({ name, description, usage, parameters }) => ({
    name,
    description: description || usage.slice(`/${name}`.length).trim(),
    takesMore: parameters.length > 0,
  }));
  return { userId: user.id, pageSize: PAGE_SIZE, longest: MESSAGE_LIMIT, templates };
}

/** One that was deleted since `main` was read is none, and no reason for a 404. */
export async function loadSide({ agent, sideId: id }: Timeline, query: Query): Promise<Side | null> {
  if (!id) return null;
  const { ctx, user } = await requireUser();
  const extent = extentOf(query, "side-");
  try {
    const timeline = await perform(ctx, user, getTimeline, { agentId: agent.id, conversationId: id, ...extent });
    return timeline.conversationId === id ? { id, timeline, reach: extent.reach } : null;
  } catch (error) {
    if (isRefusal(error) && error.code === "not_found") return null;
    throw error;
  }
}
