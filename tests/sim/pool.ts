import { fork } from "node:child_process";
import { availableParallelism } from "node:os";
import type { Outcome } from "./simulate";

async function startWorker(root: string) {
  const child = fork("tests/sim/worker.ts", { cwd: root, execArgv: ["--import", "tsx"] });
  const answer = () =>
    new Promise<Outcome>((resolve, reject) => {
      const died = (code: number | null) => reject(new Error(`A simulation's process ended with code ${code}`));
      child.once("exit", died).once("message", (outcome) => {
        child.off("exit", died);
        resolve(outcome as Outcome);
      });
    });
  await answer();
  return {
    play(seed: number) {
      child.send(seed);
      return answer();
    },
    stop: () => child.connected && child.disconnect(),
  };
}

/** Plays seeds on the source in `root`, a process for each core, until they run out or `each` returns false. */
export async function playSeeds(
  root: string,
  seeds: number[],
  each: (outcome: Outcome) => unknown,
  cores = availableParallelism(),
) {
  const queue = [...seeds];
  const work = async () => {
    const worker = await startWorker(root);
    try {
      for (let seed = queue.shift(); seed !== undefined; seed = queue.shift())
        if (each(await worker.play(seed)) === false) queue.length = 0;
    } finally {
      worker.stop();
    }
  };
  await Promise.all(Array.from({ length: Math.min(cores, seeds.length) }, work));
}
