import { useEffect, useState } from "react";
import { listClosedNeedsAction } from "@/app/_ui/need-action";
import type { Need } from "@/lib/core/needs/needs";

/** What became of the needs with these ids. Until it is known, or if it cannot be, they are only "no longer open". */
function useClosed(ids: string[]): Need[] {
  const [closed, setClosed] = useState<Need[]>([]);
  const unknown = ids.filter((id) => !closed.some((need) => need.id === id)).join();
  useEffect(() => {
    if (!unknown) return;
    listClosedNeedsAction({ ids: unknown.split(",") }).then(
      (result) => result.ok && setClosed((known) => [...known, ...result.value]),
      () => null,
    );
  }, [unknown]);
  return closed;
}

/** Every need seen on this visit, in the order it came. One that has left `open` stays in its place, closed. */
export function useSeen(open: Need[]): Need[] {
  const [seen, setSeen] = useState(open);
  const fresh = open.filter((need) => !seen.some(({ id }) => id === need.id));
  if (fresh.length > 0) setSeen([...seen, ...fresh]);
  const left = seen.filter((need) => !open.some(({ id }) => id === need.id));
  const closed = useClosed(left.filter(({ kind }) => kind === "approval").map(({ id }) => id));
  return [...seen, ...fresh].map((need) => {
    const known = [...open, ...closed].find(({ id }) => id === need.id);
    return known ? { ...known, title: need.title } : { ...need, state: "withdrawn" };
  });
}
