import { every } from "./clock";
import type { Scope, Tx } from "./ctx";

const BUMP_MS = 250;
const POLL_MS = 1_000;

type Listener = (kind: "changed" | "drafted") => void;

/** Tells a user's open pages to look again. Only hints: they carry no data, and one may be lost or doubled. */
export type Live = {
  /** Something that the user's pages show changes in this transaction. Adds no statement to it. */
  changed(tx: Tx, userId: string): void;
  /** Streamed text moved. Heard in this process only. */
  drafted(userId: string): void;
  /** Resolves once other processes can see the changes so far. Never rejects. */
  flush(): Promise<void>;
  /** Returns a function that stops watching. */
  watch(userId: string, listener: Listener): () => void;
};

export function createLive({ db, clock, config, log }: Pick<Scope, "db" | "clock" | "config" | "log">): Live {
  /** `version` is the last Pulse that these listeners know of. */
  const watched = new Map<string, { listeners: Set<Listener>; version?: number }>();
  // The embedded database admits no other process.
  const shared = config.databaseUrl !== null;
  const unwritten = new Set<string>();
  let writing = Promise.resolve();
  let cancelBump: (() => void) | undefined;
  let stopPolling: (() => void) | undefined;

  function nudge(userId: string, kind: "changed" | "drafted"): void {
    for (const listener of watched.get(userId)?.listeners ?? []) {
      try {
        listener(kind);
      } catch (error) {
        log.warn({ err: error }, "A live listener failed");
      }
    }
  }

  async function bump(): Promise<void> {
    // Sorted, so that two processes lock the rows in the same order.
    const userIds = [...unwritten].sort();
    unwritten.clear();
    if (userIds.length === 0) return;
    const pulses = await db.$queryRaw<{ userId: string; version: number }[]>`
      INSERT INTO "Pulse" ("userId", "version") SELECT unnest(${userIds}::text[]), 1
      ON CONFLICT ("userId") DO UPDATE SET "version" = "Pulse"."version" % 2000000000 + 1
      RETURNING "userId", "version"`;
    for (const { userId, version } of pulses) {
      const watch = watched.get(userId);
      // This process's listeners have heard of its own change already.
      if (watch?.version === version - 1) watch.version = version;
    }
  }

  function flush(): Promise<void> {
    cancelBump?.();
    cancelBump = undefined;
    writing = writing.then(bump).catch((error) => log.warn({ err: error }, "Could not publish a live update"));
    return writing;
  }

  async function poll(userIds: string[]): Promise<void> {
    try {
      const pulses = await db.pulse.findMany({ where: { userId: { in: userIds } } });
      const versions = new Map(pulses.map(({ userId, version }) => [userId, version]));
      for (const userId of userIds) {
        const watch = watched.get(userId);
        if (!watch) continue;
        const known = watch.version;
        watch.version = versions.get(userId) ?? 0;
        if (known !== undefined && known !== watch.version) nudge(userId, "changed");
      }
    } catch (error) {
      log.warn({ err: error }, "Could not poll for live updates");
    }
  }

  return {
    changed(tx, userId) {
      tx.afterCommit(() => {
        nudge(userId, "changed");
        if (!shared) return;
        unwritten.add(userId);
        cancelBump ??= clock.after(BUMP_MS, flush);
      });
    },
    drafted: (userId) => nudge(userId, "drafted"),
    flush,
    watch(userId, listener) {
      const watch = watched.get(userId) ?? { listeners: new Set<Listener>() };
      watched.set(userId, watch);
      watch.listeners.add(listener);
      if (shared) {
        if (watch.listeners.size === 1) void poll([userId]);
        stopPolling ??= every(clock, POLL_MS, () => poll([...watched.keys()]));
      }
      return () => {
        if (!watch.listeners.delete(listener) || watch.listeners.size > 0) return;
        watched.delete(userId);
        if (watched.size > 0) return;
        stopPolling?.();
        stopPolling = undefined;
      };
    },
  };
}
