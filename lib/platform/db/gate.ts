/** Most urgent first. */
export const PRIORITIES = ["inbound", "reminder", "chat", "background"] as const;

export type Priority = (typeof PRIORITIES)[number];

/** Lets a few transactions at the database at once, the most urgent first. Never hold it across a network wait. */
export type Gate = { pass<T>(priority: Priority, work: () => Promise<T>): Promise<T> };

export function createGate(width: number): Gate {
  const queues: Record<Priority, (() => void)[]> = { inbound: [], reminder: [], chat: [], background: [] };
  let free = width;

  return {
    async pass(priority, work) {
      if (free > 0) free -= 1;
      else await new Promise<void>((enter) => queues[priority].push(enter));
      try {
        return await work();
      } finally {
        const next = PRIORITIES.find((waiting) => queues[waiting].length > 0);
        if (next) queues[next].shift()?.();
        else free += 1;
      }
    },
  };
}
