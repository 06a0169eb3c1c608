import { CAUSES, type Contender } from "@/lib/core/runs/run";

export type Limits = { perUser: number; perAgent: Map<string, number> };

const rank = ({ cause }: Contender): number => (CAUSES as readonly string[]).indexOf(cause);

/** The queued runs that may start now: those woken by a person, then new ones, then recovering ones, oldest first. */
export function admitted(runs: Contender[], { perUser, perAgent }: Limits): string[] {
  const holders = runs.filter(({ state }) => state === "running");
  const queue = runs.filter(({ state }) => state === "queued").sort((a, b) => rank(a) - rank(b) || a.seq - b.seq);
  const chosen: string[] = [];
  for (const run of queue) {
    if (holders.length >= perUser) break;
    if (holders.filter(({ agentId }) => agentId === run.agentId).length >= (perAgent.get(run.agentId) ?? 0)) continue;
    holders.push(run);
    chosen.push(run.id);
  }
  return chosen;
}
