import { isOnWeb } from "@/lib/core/conversations/conversations";
import { filesOf, say } from "@/lib/core/conversations/messages";
import { titleFrom } from "@/lib/core/conversations/named";
import { aboutItem } from "@/lib/features/planner/items/context";
import { aboutReply, replaceFiles, ruleBehind } from "@/lib/features/rules/replies";
import { isUnfunded } from "@/lib/features/tasks/needs";
import { followUp, nameOf, reportTo } from "@/lib/features/tasks/tasks";
import { TEXTS as TASK_TEXTS } from "@/lib/features/tasks/texts";
import type { Message as MessageRow, Task } from "@/lib/platform/db/generated/client";
import { attempt } from "@/lib/platform/db/transact";
import { isRefusal } from "@/lib/platform/errors";
import { escapeMarkdown } from "@/lib/platform/text";
import { settle } from "./answers";
import { commandIn, type Reply } from "./commands";
import { type Heard, type Incoming, inputOf } from "./heard";
import { RECEIPT_MARK } from "./kind";
import { type Meant, meantBy } from "./meant";
import { backgroundOf, talk } from "./talk";

const TASK_QUOTE_LENGTH = 300;
const NEVER_READ = "The person replies to a message of theirs that was kept from you. Ask, unless it is clear.";

async function passOn(heard: Heard, task: Task): Promise<string | null> {
  const { tx, user, message } = heard;
  const about = backgroundOf(heard, TASK_QUOTE_LENGTH).lines.join("\n");
  const untrusted = Boolean(heard.incoming.remarks?.length) || undefined;
  await followUp(tx, user, task, `message:${message.id}`, { ...inputOf(message), untrusted }, about);
  await reportTo(tx, task, message.conversationId);
  const t = TASK_TEXTS[user.locale];
  if (await isUnfunded(tx, task)) return t.keptUntilFunded;
  // The web shows that the task is at work again. A chat app would show nothing until its result.
  return isOnWeb(heard.conversation) ? null : `${RECEIPT_MARK} ${t.passedOn(escapeMarkdown(nameOf(task)))}`;
}

/** A reply goes on with the task that it quotes, or else to the chat. Files in a reply to a task rule replace the rule's. */
async function reply(heard: Heard, quoted: MessageRow): Promise<Reply | null> {
  const { tx, user, conversation, message } = heard;
  const { threadId } = message;
  // What the person has since taken elsewhere may hold private words, and does not come back to a group.
  const within = conversation.group ? conversation.id : undefined;
  const task = threadId
    ? await tx.db.task.findFirst({ where: { threadId, userId: user.id, conversationId: within } })
    : null;
  const behind = await ruleBehind(tx, quoted, task);
  const rule = within && behind?.conversationId !== within ? null : behind;
  const files = filesOf(message);
  const replaced = rule?.kind === "task" && files.length > 0 ? await replaceFiles(tx, user, rule, files) : null;
  if (replaced && !message.text.trim()) return replaced;
  if (task)
    return { text: [replaced, await passOn(heard, task)].filter(Boolean).join("\n\n"), threadId: task.threadId };
  const item = conversation.group ? null : await aboutItem(tx, user, quoted);
  const about = [
    rule && aboutReply(rule, quoted),
    item?.text,
    replaced && "Errand has given the rule the attached files.",
  ];
  await talk(heard, about.filter(Boolean).join("\n"), item?.untrusted);
  return replaced;
}

/** An edit of a command is not run again, which would make a second reminder. What a template gave is only words. */
export function commandOf({ text, edited, expanded, trouble }: Incoming): ReturnType<typeof commandIn> {
  return edited || expanded || trouble ? null : commandIn(text);
}

/** Sends a stored message where it belongs: a command, an answer, a follow-up, or talk. Gives any reply that code makes. */
async function dispatch(heard: Heard, meant: Meant | null): Promise<Reply | null> {
  const { tx, user, conversation, incoming, message, quoted } = heard;
  if (incoming.trouble) return incoming.trouble;
  const given = commandOf(incoming);
  if (given) return given.run(tx, user, conversation, { argument: given.argument, messageId: message.id });
  if (meant && (await settle(heard, meant))) return null;
  return quoted ? reply(heard, quoted) : talk(heard).then(() => null);
}

/** Quoting or editing a message that a hook blocked must not bring its words in after all. */
function withoutQuote(heard: Heard): Heard {
  const { replyTo, notes = [], ...incoming } = heard.incoming;
  return { ...heard, quoted: null, incoming: { ...incoming, notes: replyTo ? [...notes, NEVER_READ] : notes } };
}

/** Acts on a stored message that no hook stands in the way of. `target` is the one that it replies to or changes. */
export async function route(given: Heard, target: MessageRow | null): Promise<void> {
  const heard = target?.screening ? withoutQuote(given) : given;
  const { tx, user, conversation, incoming, message, quoted } = heard;
  const isCommand = commandOf(incoming) !== null;
  const isTalk = !isCommand && !incoming.trouble;
  // Only now, so that what a hook blocks gives no title.
  if (isTalk) await titleFrom(tx, conversation, message.text, filesOf(message));
  const meant = !isTalk || target?.screening ? null : await meantBy(heard, target);
  // A refusal undoes what the message began, but the message is kept, and the reason is said. Plain talk has none.
  const words = await (isCommand || quoted || meant
    ? attempt(tx, () => dispatch(heard, meant))
    : dispatch(heard, null));
  const said = isRefusal(words) ? escapeMarkdown(words.words[user.locale]) : words;
  const content = typeof said === "string" ? { text: said } : said;
  if (content?.text) await say(tx, conversation, `reply:${message.id}`, { class: "reply", ...content });
}
