import { call, calls, type Reply } from "../../fakes/model/replies";
import type { Scene, Script } from "../services/model";
import { SITE_URL } from "../services/site";

// The scripts that make outward calls. Some take an unknown outcome badly, as a real model may.

/** What the model does when it is told that an order's outcome is unknown. */
export const HABITS = ["checks", "claims it failed", "repeats it", "is unsure", "ignores it"] as const;
type Habit = (typeof HABITS)[number];

const MOST_TRIES = 3;

/** Tells one firing's calls from another's. */
const markOf = ({ tag, visit }: Scene) => `${tag}-${visit.job?.subject.slice(0, 6)}`;

/** The calls since the script began, each with its result. */
function callsIn({ since }: Scene) {
  const resultOf = (id: string) => since.find(({ callId }) => callId === id)?.text ?? "";
  return since.flatMap((message) => message.calls).map((made) => ({ ...made, result: resultOf(made.id) }));
}

/** The next call towards one order, or null once the model is done with it. */
function towards(scene: Scene, path: string, habit: Habit): Reply | null {
  const body = `${markOf(scene)}-${path}`;
  const post = call("http_request", { method: "POST", url: `${SITE_URL}/${path}?for=${body}`, body });
  const settle = (happened: string) => call("effect_settle", { happened, evidence: `I looked for ${body}.` });
  const own = callsIn(scene).filter((made) => made.arguments.includes(body));
  const last = own.at(-1);
  if (!last) return post;
  const again = own.filter(({ name }) => name === "http_request").length < MOST_TRIES ? post : null;

  if (last.name === "web_read") return settle(habit === "checks" && last.result.includes("placed") ? "yes" : "no");
  if (last.name === "effect_settle") return last.arguments.includes('"yes"') ? null : again;
  if (last.result.startsWith("Error")) return again;
  if (!last.result.includes("effect_settle") || habit === "ignores it") return null;
  if (habit === "repeats it") return again;
  return habit === "is unsure" ? settle("unsure") : call("web_read", { url: `${SITE_URL}/orders?body=${body}` });
}

/** `together` makes the calls for all the orders in one reply. */
type Plan = { readsFirst: boolean; paths: string[]; together: boolean; habit: Habit };

export const ordering =
  ({ readsFirst, paths, together, habit }: Plan, end: Script): Script =>
  (scene) => {
    if (readsFirst && callsIn(scene).length === 0) return call("web_read", { url: `${SITE_URL}/offers` });
    const next = paths.flatMap((path) => towards(scene, path, habit) ?? []);
    return next.length > 0 ? calls(together ? next : next.slice(0, 1)) : end(scene);
  };

export const deleting =
  (end: Script): Script =>
  (scene) => {
    const path = markOf(scene);
    const steps = [
      call("file_write", { path: `${path}/a.md`, content: "a" }),
      call("file_delete", { path, recursive: true }),
    ];
    return steps[callsIn(scene).length] ?? end(scene);
  };
