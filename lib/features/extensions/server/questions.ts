import { z } from "zod";
import type { NeedKind } from "@/lib/core/needs/kind";
import { ask, needOf, openNeeds, withdraw } from "@/lib/core/needs/needs";
import { conversationIn, placeOf } from "@/lib/features/planner/daily/place";
import { later } from "@/lib/platform/clock";
import type { Scope, Tx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { type Actor, ById, command, procedure, sizedText } from "@/lib/platform/operation";
import { escapeMarkdown, oneLine } from "@/lib/platform/text";
import { MINUTE } from "@/lib/platform/wall";
import { callerOf, countMade, Key, notYours, type Offered } from "./caller";
import { TEXTS } from "./texts";

const MOST_OPEN = 5;
const DAY_MINUTES = 24 * 60;

const Asked = z.object({ caller: z.string(), text: z.string(), options: z.array(z.string()) });

/** An answer starts nothing. It stays on the need until the caller fetches it. */
export const callerQuestion: NeedKind<z.infer<typeof Asked>> = {
  name: "caller_question",
  shownAs: "question",
  payload: Asked,
  show({ caller, text, options }, locale) {
    const t = TEXTS[locale];
    const name = oneLine(caller);
    return { title: t.asks(name), text: `${text}\n\n> ${t.goesTo(escapeMarkdown(name))}`, options, acceptsText: true };
  },
  settle: async () => {},
};

const ownOf = (user: Actor): { subject: string; kind: string } => ({
  subject: `caller:${callerOf(user)}`,
  kind: callerQuestion.name,
});

async function stateOf(scope: Scope, user: Actor, which: ById | { key: string }): Promise<object> {
  const row = await scope.db.need.findFirst({ where: { ...which, ...ownOf(user), userId: user.id } });
  if (!row) throw notYours("question");
  const { id, state, answer, option = null, expiresAt } = needOf(scope, user, row);
  return { id, state, answer, option, expiresAt };
}

const Question = z.object({
  question: sizedText(4_000).trim().min(1).describe("In the person's language, and clear without your context"),
  options: z.array(z.string().trim().min(1).max(200)).max(8).default([]).describe("They may also answer in words"),
  expiresInMinutes: z
    .int()
    .min(1)
    .max(7 * DAY_MINUTES)
    .default(DAY_MINUTES),
  key: Key,
});

async function askPerson(tx: Tx, user: Actor, input: z.infer<typeof Question>): Promise<object> {
  await countMade(tx, user, "questions");
  const own = ownOf(user);
  const open = await openNeeds(tx, user.id, own);
  if (open.length >= MOST_OPEN)
    throw new Refusal(
      "conflict",
      `You have ${MOST_OPEN} open questions, which is the limit. Wait for an answer, or withdraw one of ${open.map(({ id }) => id).join(", ")}.`,
    );
  const key = `request:${newId()}`;
  const conversation = await conversationIn(tx, user.id, await placeOf(tx, user.id));
  // Not `awaited`, so it counts towards the daily cap and displaces none of Errand's own questions.
  await ask(tx, user, callerQuestion, key, {
    subject: own.subject,
    conversationId: conversation.id,
    payload: { caller: callerOf(user), text: input.question, options: [...new Set(input.options.map(oneLine))] },
    push: { subject: own.subject },
    expiresAt: later(tx.clock, input.expiresInMinutes * MINUTE),
  });
  return stateOf(tx, user, { key });
}

export const questionTools: Offered[] = [
  {
    name: "question_ask",
    title: "Ask the person",
    description:
      "Ask the person a question in the chat that they use, often on their phone. This returns at once: get what they say from question_status. Ask only what you cannot decide, since it interrupts them, and their quiet hours may hold it.",
    does: "makes",
    operation: command(Question, askPerson),
  },
  {
    name: "question_status",
    title: "Check on a question",
    description:
      "Whether a question is open, answered, expired or withdrawn. `answer` is their words or the chosen label, and `option` that label's place from 1. A person may take hours, so ask now and then.",
    does: "reads",
    operation: procedure(ById, (ctx, user, { id }) => stateOf(ctx, user, { id })),
  },
  {
    name: "question_withdraw",
    title: "Withdraw a question",
    description: "Take back an open question that no longer matters. One that is closed stays as it is.",
    does: "ends",
    operation: command(ById, async (tx, user, { id }) => {
      await withdraw(tx, user.id, { id, ...ownOf(user) }, TEXTS[user.locale].withdrawn(oneLine(callerOf(user))));
      return stateOf(tx, user, { id });
    }),
  },
];
