import type { Job, Lease } from "@/lib/platform/jobs/job";

type Piece = { subject: string; lease: Lease; end(next: Date | null): void; fail(error: unknown): void };

/** A job whose pieces each wait, as if on the network, until the test ends them. */
export function heldJob(overrides: Partial<Job> = {}) {
  const pieces: Piece[] = [];
  const job: Job = {
    name: "work",
    priority: "chat",
    run: (_, subject, lease) => new Promise((end, fail) => pieces.push({ subject, lease, end, fail })),
    ...overrides,
  };
  return { job, pieces };
}
