import { z } from "zod";
import { openNeeds } from "@/lib/core/needs/needs";
import { kindOf } from "@/lib/core/runs/run";
import { defineTool, type Tool, type ToolCall, type ToolResult } from "@/lib/core/runs/tool";
import type { Tx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { invite, prepare } from "./invite";
import { noteLack } from "./lack";
import { aboutSite, signInNeed } from "./needs";
import { findPage, keepLogin, whyNoSignIn } from "./pages";
import { MAX_URL, type Place, placeOf } from "./site";
import { findLogin, isExpired, requireRoom } from "./store";
import { NOTES } from "./texts";

const waiting = (site: string): ToolResult => ({
  text: `The person has been asked to sign in to ${site}. A note will say what came of it. If they write first, answer them, and call this again to go on waiting or if they say that they are done.`,
  turning: "wait",
});

/** A rule that waited would ask again at each firing. It ends, and leaves the site's one need. */
async function endFiring(tx: Tx, { user, run }: ToolCall, place: Place): Promise<ToolResult> {
  const detail = await noteLack(tx, user, run, place);
  const text = `The person has been asked to sign in to ${place.site}, and this run ends here.`;
  return { text, turning: { outcome: "failed", fault: { code: "login", detail } } };
}

export const browserLogin: Tool = defineTool({
  name: "browser_login",
  description:
    "At a login wall, ask the person to sign in to that site themselves, and wait. The login is kept, and web_read and browser_open then use it. Never ask for a password or code. In a rule's run it ends the run.",
  effect: "write",
  onDemand: ["chat", "task", "check"],
  last: true,
  available: (config) => whyNoSignIn(config) === null,
  input: z.object({ url: z.string().max(MAX_URL).describe("The page that you wanted, not the one it forwarded to") }),
  risk: () => ({ bookkeeping: true, uses: ["browser_open"] }),
  async vet(_input, { run }) {
    if (run.pins.group)
      throw new Refusal(
        "forbidden",
        "Logins are not used for a group. Ask the person to write to you privately.",
        "群聊里不能使用网站登录，请私聊。",
      );
  },
  async run({ url }, call) {
    const { ctx, user, run, stepId } = call;
    const place = placeOf(url);
    const { site } = place;
    const { threadId, agentId, kind, pins } = run;
    const asked = { ...aboutSite(site), subject: threadId, kind: signInNeed.name };
    if ((await openNeeds(ctx, user.id, asked)).length > 0) {
      const page = await findPage(ctx, user.id, site);
      if (page) await keepLogin(ctx, page, true);
      return async (tx) =>
        (await openNeeds(tx, user.id, asked)).length > 0 ? waiting(site) : "A note follows on what came of it.";
    }
    const login = await findLogin(ctx, user.id, site);
    if (login && !isExpired(ctx, login) && !login.threads.includes(threadId)) return NOTES.stored(site);
    await requireRoom(ctx, user.id, site);
    if (pins.unattended) return (tx) => endFiring(tx, call, place);

    const wish = { ...place, about: pins.about, thread: { id: threadId, agentId, kind }, why: "wanted" } as const;
    const prepared = await prepare(ctx, user, agentId, wish);
    return async (tx) => {
      const { conversationId } = pins;
      await invite(tx, user, prepared, { cause: `step ${stepId}`, conversationId, reply: kindOf(tx, run).foreground });
      return waiting(site);
    };
  },
});
