import { onTestFinished } from "vitest";
import { addMcpServer, markMcpTools } from "@/lib/features/extensions/mcp/operations";
import { getMcpServer } from "@/lib/features/extensions/mcp/views";
import { type Script, say } from "../fakes/model";
import type { DriverName } from "./drivers";
import { startWorld } from "./world";

export async function closedAfter<Fake extends { close(): Promise<unknown> }>(starting: Promise<Fake>) {
  const fake = await starting;
  onTestFinished(async () => void (await fake.close()));
  return fake;
}

export async function startMcp(driver: DriverName = "embedded", options: Parameters<typeof startWorld>[1] = {}) {
  const w = await startWorld(driver, options);
  let turns = 0;

  /** Starts a chat turn that makes these calls. `results` are theirs, once it has ended. */
  async function begin(...scripts: Script[]) {
    const marker = `turn ${++turns}.`;
    w.model.chat(marker, ...scripts, say(`Ended ${marker}`));
    await w.tell(marker);
    const seen = () => w.model.turnsOf(marker);
    return {
      seen,
      async results() {
        await w.hears(`Ended ${marker}`);
        return seen().at(-1)?.results.slice(seen()[0]?.results.length) ?? [];
      },
    };
  }

  return {
    ...w,
    begin,
    turn: async (...scripts: Script[]) => (await begin(...scripts)).results(),
    add: (input: object) => w.act(addMcpServer, input),
    server: ({ id }: { id: string }) => w.act(getMcpServer, { id }),
    mark: ({ id }: { id: string }, ...names: string[]) =>
      w.act(markMcpTools, { id, tools: names.map((name) => ({ name, readOnly: true })) }),
    approve: async () => w.answer(await w.need("approval"), 1),
    /** Moves the clock on in small steps until the probe finds something, for what polls while it waits. */
    ticking: <T>(probe: () => Promise<T> | T, stepMs = 250) =>
      w.until(async () => (await probe()) || w.advance(stepMs).then(() => null)),
  };
}

/** A step for `ticking` while a real request is out, whose time limit must not pass on a slow machine. */
export const SLOWLY = 10;
