import type { ServerResponse } from "node:http";
import { createHook } from "@/lib/features/extensions/hooks/operations";
import { listHookCalls } from "@/lib/features/extensions/hooks/views";
import type { Reply } from "../fakes/site";
import type { World } from "./world";

// biome-ignore lint/suspicious/noExplicitAny: the tests read events as a person's script would
export type HookEvent = any;

/** A JSON reply, a whole one, or "hold" to answer later. */
type Rule = (event: HookEvent) => { block?: string; note?: string } | { reply: Reply } | "hold" | undefined;

/** One of the owner's hooks, at an address of the world's site. */
export async function addHook(w: Pick<World, "site" | "act">, name: string, points: string[], rule: Rule, more = {}) {
  const events: HookEvent[] = [];
  const held: ServerResponse[] = [];
  const path = `/hooks/${encodeURIComponent(name)}`;
  w.site.pages[path] = ({ body }, response) => {
    events.push(JSON.parse(body));
    const answer = rule(events.at(-1));
    if (answer === "hold") return void held.push(response);
    return answer && "reply" in answer
      ? answer.reply
      : { type: "application/json", body: JSON.stringify(answer ?? {}) };
  };
  const hook = await w.act(createHook, { name, points, url: w.site.url + path, ...more });
  return {
    ...hook,
    events,
    held,
    /** Oldest first. */
    log: async () => (await w.act(listHookCalls, { id: hook.id })).reverse(),
  };
}
