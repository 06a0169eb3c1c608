import { useEffect, useState } from "react";
import { addressOf } from "@/app/_ui/address";
import type { WebConversation } from "@/lib/core/conversations/list";
import { LIST_SIZE, type Shelf } from "./shelf";

const TYPING_MS = 150;

export type Row = Omit<WebConversation, "activeAt">;
/** Words are looked for among the archived too. */
export type View = { q: string; archived: boolean; pages: number };
type Rows = { rows: Row[]; more: boolean; failed: boolean; settled: boolean };

async function fetchRows(agentId: string, { q, archived, pages }: View, signal: AbortSignal): Promise<Row[]> {
  const each = Array.from({ length: pages }, async (_, page) => {
    const limit = page === pages - 1 ? LIST_SIZE + 1 : LIST_SIZE;
    const query = { agentId, q, archived: q ? null : `${archived}`, limit, offset: page * LIST_SIZE };
    const response = await fetch(addressOf("/api/v1/conversations/web", query), { signal });
    if (!response.ok) throw new Error(`the list gave ${response.status}`);
    return ((await response.json()) as { data: Row[] }).data;
  });
  // A conversation may have moved from one page to the next meanwhile.
  return [...new Map((await Promise.all(each)).flat().map((row) => [row.id, row])).values()];
}

/** The page brings the usual rows. Any others are fetched, and again whenever the page is. */
export function useRows(shelf: Shelf, { q, archived, pages }: View): Rows {
  const usual = !q && !archived && pages === 1;
  const asked = JSON.stringify([q, archived, pages]);
  const [fetched, setFetched] = useState<{ asked: string; rows: Row[] | null }>();

  useEffect(() => {
    if (usual) return setFetched(undefined);
    const fetching = new AbortController();
    const timer = setTimeout(
      async () => {
        const rows = await fetchRows(shelf.agentId, { q, archived, pages }, fetching.signal).catch(() => null);
        if (!fetching.signal.aborted) setFetched({ asked, rows });
      },
      q ? TYPING_MS : 0,
    );
    return () => {
      clearTimeout(timer);
      fetching.abort();
    };
  }, [shelf, usual, asked, q, archived, pages]);

  const before = archived ? [] : shelf.rows;
  const all = usual ? shelf.rows : fetched ? (fetched.rows ?? []) : before;
  return {
    rows: all.slice(0, pages * LIST_SIZE),
    more: all.length > pages * LIST_SIZE,
    failed: !usual && fetched?.rows === null,
    settled: usual || fetched?.asked === asked,
  };
}
