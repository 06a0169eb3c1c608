import { z } from "zod";
import { say } from "@/lib/core/conversations/messages";
import { titled } from "@/lib/core/needs/needs";
import { placeOf } from "@/lib/features/planner/daily/place";
import { openRule } from "@/lib/features/rules/changes";
import { confirmationOf } from "@/lib/features/rules/confirmation";
import { KINDS, MODES, RuleText } from "@/lib/features/rules/fields";
import { deleteRule } from "@/lib/features/rules/operations";
import { subjectOf } from "@/lib/features/rules/rule";
import { ScheduleInput } from "@/lib/features/rules/schedule/schedule";
import { findRules, type Rule, ruleOf, STANDING } from "@/lib/features/rules/views";
import type { Tx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { type Actor, ById, command, NoInput, procedure } from "@/lib/platform/operation";
import { oneLine } from "@/lib/platform/text";
import { AgentChoice, callerOf, chosenAgent, countMade, Key, notYours, type Offered } from "./caller";
import { TEXTS } from "./texts";

const MOST_STANDING = 20;

/** Strict, and with no pages, files, model, budget, source or conversation: those are for the person to give a rule. */
const Draft = z.strictObject({
  kind: z.enum(KINDS),
  text: RuleText.describe(
    "A reminder's words as they will be sent. Else what each run is to do, and any condition for telling the person. Without the schedule",
  ),
  schedule: ScheduleInput,
  mode: z.enum(MODES).optional().describe('"observe" logs what it would say, and sends nothing'),
  agentId: AgentChoice,
  key: Key,
});

function briefOf({ id, agentId, kind, text, mode, state, description, next }: Rule): object {
  return { id, agentId, kind, text, mode, state, schedule: description, next };
}

async function create(tx: Tx, user: Actor, { key: _key, ...draft }: z.infer<typeof Draft>): Promise<object> {
  const caller = callerOf(user);
  await countMade(tx, user, "rules");
  if ((await tx.db.rule.count({ where: { ...STANDING, userId: user.id, caller } })) >= MOST_STANDING)
    throw new Refusal("conflict", `You have ${MOST_STANDING} rules, which is the limit. Delete one first.`);
  const agentId = await chosenAgent(tx, user, draft.agentId);
  const { conversation } = await placeOf(tx, user.id);
  const conversationId = conversation?.agentId === agentId ? conversation.id : undefined;
  const rule = await openRule(tx, user, `request:${newId()}`, { ...draft, agentId, conversationId });
  // It will act and spend unasked, so the person hears of it.
  const text = titled(TEXTS[user.locale].madeRule(oneLine(caller)), await confirmationOf(tx, user, rule, "made"));
  const subject = subjectOf(rule);
  await say(tx, { id: rule.conversationId, userId: user.id }, `made:${subject}`, { class: "result", text, subject });
  return briefOf(await ruleOf(tx, user, rule));
}

export const ruleTools: Offered[] = [
  {
    name: "rule_create",
    title: "Make a rule",
    description:
      'Have Errand do something later or on a schedule. "reminder": sends the person the text, outside their quiet hours. "check": looks, and speaks only if there is something to say. "task": longer work that always delivers. The person is told that you made it.',
    does: "makes",
    operation: command(Draft, create),
  },
  {
    name: "rule_list",
    title: "List your rules",
    description: "The rules that you made and that have not ended, with their next runs.",
    does: "reads",
    operation: procedure(NoInput, async (ctx, user) => ({
      rules: (await findRules(ctx, user, { ...STANDING, caller: callerOf(user) }, 200)).map(briefOf),
    })),
  },
  {
    name: "rule_delete",
    title: "Delete a rule",
    description: "Delete a rule that you made. To change one, delete it and make another.",
    does: "ends",
    operation: command(ById, async (tx, user, { id }) => {
      if ((await tx.db.rule.count({ where: { id, userId: user.id, caller: callerOf(user) } })) === 0)
        throw notYours("rule");
      return deleteRule.run(tx, user, { id });
    }),
  },
];
