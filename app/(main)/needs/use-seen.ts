import { useState } from "react";
import type { Need } from "@/lib/core/needs/needs";

/** Every need seen on this visit, in the order it came. One that has left `open` stays in its place, closed. */
export function useSeen(open: Need[]): Need[] {
  const [seen, setSeen] = useState(open);
  const fresh = open.filter((need) => !seen.some(({ id }) => id === need.id));
  if (fresh.length > 0) setSeen([...seen, ...fresh]);
  return [...seen, ...fresh].map((need) => open.find(({ id }) => id === need.id) ?? { ...need, state: "withdrawn" });
}
