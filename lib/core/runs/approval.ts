import { z } from "zod";
import { addGrant } from "@/lib/core/agents/grants";
import type { NeedKind } from "@/lib/core/needs/kind";
import { ask, NeedResponse } from "@/lib/core/needs/needs";
import { later } from "@/lib/platform/clock";
import type { Scope, Tx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { type Actor, parseInput } from "@/lib/platform/operation";
import { fenced, inlineCode, visible } from "@/lib/platform/text";
import { isOwn, OwnInput } from "./own-tools";
import { About, type ActiveRun, kindOf } from "./run";
import { TEXTS } from "./texts";
import { lockThread, resume } from "./threads";
import { toolsOfKind } from "./toolbox";
import { ASKS, type Verdict } from "./verdict";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
/** However long it takes to deliver. */
export const LONGEST_APPROVAL_MS: number = 72 * HOUR_MS;
const [APPROVE, ALWAYS] = [1, 3];

/** How long an approval is good for once delivered, and what its expiry does to the run. */
export function termsOf(foreground: boolean, unattended: boolean): { ms: number; expiry: "stop" | "fail" | "go_on" } {
  if (foreground) return { ms: 10 * MINUTE_MS, expiry: "stop" };
  return unattended ? { ms: HOUR_MS, expiry: "fail" } : { ms: 12 * HOUR_MS, expiry: "go_on" };
}

const Payload = z.object({
  about: About,
  thread: z.object({ id: z.string(), agentId: z.string(), kind: z.string() }),
  tool: z.string(),
  /** The call's arguments, as JSON. */
  input: z.string(),
  /** The same in the tool's own words. */
  action: z.string(),
  reason: z.enum(ASKS),
  /** Set when it can be approved for good. */
  standing: z.object({ holder: z.string(), target: z.string() }).nullable(),
});

export const approvalNeed: NeedKind<z.infer<typeof Payload>> = {
  name: "approval",
  payload: Payload,
  endsWithRun: true,
  hold: lockThread,
  show({ about, tool, input, action, reason, standing }, locale) {
    const t = TEXTS[locale].approval;
    const always = standing && t.alwaysCovers(inlineCode(visible(standing.target)));
    return {
      ...about,
      title: [about.title, t.title].filter(Boolean).join(" · "),
      text: [t.why[reason], fenced(visible(action)), always].filter(Boolean).join("\n\n"),
      options: [t.approve, t.refuse, ...(standing ? [t.always] : [])],
      acceptsText: true,
      yesOrNo: true,
      action: { tool, input: JSON.parse(input) },
    };
  },
  async settle(tx, user, { payload: { thread, tool, standing } }, answer) {
    if (answer !== "expired" && answer.edit !== undefined) {
      const schema = isOwn(tx, tool) ? OwnInput : toolsOfKind(tx, thread.kind).find(({ name }) => name === tool)?.input;
      if (answer.option !== APPROVE || !schema)
        throw new Refusal("invalid_input", "edit: it goes only with option 1.", "修改后的内容只能批准这一次。");
      parseInput(schema, answer.edit);
    }
    if (answer !== "expired" && answer.option === ALWAYS && standing) {
      const grant = { kind: "always", name: tool, target: standing.target, writable: false } as const;
      await addGrant(tx, user.id, { agentId: thread.agentId, holder: standing.holder }, grant);
    }
    await resume(tx, { ...thread, userId: user.id });
  },
};

/** The key binds an approval to one call, so it covers those arguments once. */
const keyOf = (stepId: string): string => `approval:${stepId}`;

export type Asked = { stepId: string; tool: string; input: unknown; action: string; target?: string };

export async function askApproval(
  tx: Tx,
  user: Actor,
  run: ActiveRun,
  { stepId, tool, input, action, target }: Asked,
  { reason, standable }: Extract<Verdict, { ruling: "ask" }>,
): Promise<void> {
  const { threadId, agentId, kind, pins } = run;
  const { foreground } = kindOf(tx, run);
  const standing = standable && pins.holder && target !== undefined ? { holder: pins.holder, target } : null;
  const thread = { id: threadId, agentId, kind };
  await ask(tx, user, approvalNeed, keyOf(stepId), {
    subject: threadId,
    conversationId: pins.conversationId,
    payload: {
      about: pins.about ?? { title: "" },
      thread,
      tool,
      input: JSON.stringify(input),
      action,
      reason,
      standing,
    },
    // In a chat it answers what the person has just said, so nothing may hold it back.
    push: foreground ? { class: "reply" } : { threadId },
    awaited: true,
    expiresAt: later(tx.clock, LONGEST_APPROVAL_MS),
    goodForMs: termsOf(foreground, pins.unattended !== undefined).ms,
  });
}

export type Approval =
  | { state: "open" | "withdrawn" | "expired" }
  | { state: "approved"; edit?: unknown }
  /** `reason` is in the person's own words. */
  | { state: "refused"; reason: string | null };

export async function approvalOf(scope: Scope, userId: string, stepId: string): Promise<Approval | null> {
  const need = await scope.db.need.findUnique({ where: { userId_key: { userId, key: keyOf(stepId) } } });
  if (!need) return null;
  if (need.state !== "answered") return { state: z.enum(["open", "withdrawn", "expired"]).parse(need.state) };
  const { option, edit } = NeedResponse.parse(need.response);
  if (option === APPROVE || option === ALWAYS) return { state: "approved", edit };
  return { state: "refused", reason: option === null ? need.answer : null };
}

/** What a call's approval showed the person. */
export async function approvalActionOf(scope: Scope, userId: string, stepId: string): Promise<string | null> {
  const need = await scope.db.need.findUnique({ where: { userId_key: { userId, key: keyOf(stepId) } } });
  return need && Payload.parse(need.payload).action;
}
