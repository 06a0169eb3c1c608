import type { Clock } from "@/lib/platform/clock";
import { Refusal } from "@/lib/platform/errors";
import { megabytes } from "@/lib/platform/numbers";

/** What one visit to a remote may cost. `bytes` holds for the download, and again for the files unpacked. */
export type Limits = { files: number; bytes: number; fileBytes: number; timeMs: number };

export function tooManyBytes(most: number): Refusal {
  const limit = megabytes(most);
  return new Refusal("too_large", `The repository is over the limit of ${limit}.`, `仓库超过了 ${limit} 的上限。`);
}

export function tooManyFiles(most: number): Refusal {
  return new Refusal("too_large", `The repository has more than ${most} files.`, `仓库的文件超过了 ${most} 个。`);
}

/** Gives `work` a signal that also aborts, with a Refusal, when the time is up. */
export async function withinTime<T>(
  clock: Clock,
  timeMs: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const seconds = Math.round(timeMs / 1_000);
  const timer = new AbortController();
  const cancel = clock.after(timeMs, () =>
    timer.abort(
      new Refusal("too_large", `The repository took more than ${seconds} seconds.`, `读写仓库超过了 ${seconds} 秒。`),
    ),
  );
  try {
    return await work(AbortSignal.any([signal, timer.signal]));
  } finally {
    cancel();
  }
}
