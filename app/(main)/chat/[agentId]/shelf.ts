import { addressOf } from "@/app/_ui/address";
import type { Listed } from "@/lib/core/conversations/conversations";
import type { WebConversation } from "@/lib/core/conversations/list";

/** Rows that the list shows at first, and adds each time. */
export const LIST_SIZE = 50;

export type Managed = Pick<WebConversation, "id" | "agentId" | "title" | "main" | "projectId" | "archived">;

/** An agent's web conversations, as its chat page needs them. */
export type Shelf = {
  agentId: string;
  /** Null for a main conversation that has not been used yet. */
  current: (Managed & Pick<Listed, "folder">) | null;
  /** Those not archived: one more than is shown, if there are more. */
  rows: WebConversation[];
  hasArchived: boolean;
  projects: { id: string; name: string }[];
};

/** With only the main conversation there is no list. */
export const hasList = ({ rows, hasArchived }: Shelf): boolean => hasArchived || rows.some(({ main }) => !main);

export function pathOf({ agentId, id, main }: { agentId: string; id?: string; main?: boolean }): string {
  return addressOf(`/chat/${encodeURIComponent(agentId)}`, { c: main ? null : id });
}
