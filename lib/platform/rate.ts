import { Limited } from "./errors";
import { networkOf } from "./http/peer";
import type { Words } from "./i18n";

/** At most `most` of `what` from one address in a window. */
export type Limit = { name: string; most: number; minutes: number; what: Words };

export type Counter = {
  /** Counts one, and gives the refusal if it is over the limit. */
  add(peer: string | null, now: Date): Limited | null;
  /** The refusal that one more would get. */
  check(peer: string | null, now: Date): Limited | null;
};

const MOST_ADDRESSES = 10_000;

export function overLimit({ most, minutes, what }: Limit, waitMs: number): Limited {
  const seconds = Math.max(1, Math.ceil(waitMs / 1_000));
  const [wait, waitZh] =
    seconds < 60
      ? [`${seconds} s`, `${seconds} 秒`]
      : [`${Math.ceil(seconds / 60)} min`, `${Math.ceil(seconds / 60)} 分钟`];
  const span = minutes === 1 ? "a minute" : minutes === 24 * 60 ? "a day" : `in ${minutes} minutes`;
  return new Limited(
    seconds,
    `Over the limit of ${most.toLocaleString("en")} ${what.en} ${span}. Try again in ${wait}.`,
    `${what["zh-CN"]}超过了每 ${minutes} 分钟 ${most} 次的上限，请 ${waitZh}后再试。`,
  );
}

/** Counts in this process's memory. When it is full it forgets the oldest window, so a crowd shuts nobody out. */
export function createCounter(limit: Limit, room: number = MOST_ADDRESSES): Counter {
  const span = limit.minutes * 60_000;
  /** In the order in which they began. */
  const windows = new Map<string, { count: number; endsAt: number }>();

  function windowOf(key: string, now: Date): { count: number; endsAt: number } | undefined {
    const window = windows.get(key);
    const left = (window?.endsAt ?? 0) - now.getTime();
    // More than a span is left when the clock has been set back.
    return left > 0 && left <= span ? window : undefined;
  }

  return {
    check(peer, now) {
      const window = windowOf(networkOf(peer), now);
      return window && window.count >= limit.most ? overLimit(limit, window.endsAt - now.getTime()) : null;
    },
    add(peer, now) {
      const key = networkOf(peer);
      const window = windowOf(key, now);
      if (window) return ++window.count > limit.most ? overLimit(limit, window.endsAt - now.getTime()) : null;
      windows.delete(key);
      for (const [oldest, { endsAt }] of windows) {
        if (windows.size < room && endsAt > now.getTime()) break;
        windows.delete(oldest);
      }
      windows.set(key, { count: 1, endsAt: now.getTime() + span });
      return null;
    },
  };
}
