import { z } from "zod";
import { defineTool, type Receipt, type Tool, type ToolCall } from "@/lib/core/runs/tool";
import { timed } from "@/lib/features/rules/chat-tools";
import { CHECK } from "@/lib/features/rules/rule";
import { withoutBlanks } from "@/lib/features/rules/schedule/schedule";
import { CHAT, ownWords } from "@/lib/features/tasks/chat-tools";
import { TASK } from "@/lib/features/tasks/tasks";
import type { Tx } from "@/lib/platform/ctx";
import { clip } from "@/lib/platform/text";
import { confirmationOf } from "./confirmation";
import { Entries, isQuoted } from "./entry";
import { TEXT_LIMIT } from "./fields";
import { labelOf, requireItem, STATUSES, subjectOf, TYPES, whichOf } from "./item";
import { linesOf, markedIfOutside } from "./lines";
import { type Saved, saveItems } from "./save";
import { findItems } from "./views";

const LISTED = 40;

const MORE_FIELDS =
  'item_save also takes end, location, minutes (of work) and repeat (weekly, or an RRULE); "none" clears a field. Notes are added to the old ones. A remind replaces the old ones, and two entries for one id give two.';

async function receiptOf(tx: Tx, { user, run }: ToolCall, { item, verb }: Saved): Promise<Receipt> {
  const isThisTurns = item.key.startsWith(`step:${run.id}-`);
  const text = await confirmationOf(tx, user, item, isThisTurns ? "added" : verb);
  // "Already on your list" would hide a change that this turn has made.
  return { text, subject: subjectOf(item), replaces: isThisTurns || verb !== "same" };
}

function adviceOn(saved: Saved[]): string {
  const labels = (some: Saved[]): string => some.map(({ item }) => labelOf(item)).join(", ");
  const same = saved.filter(({ verb }) => verb === "same");
  const unread = saved.filter(({ item, verb }) => verb === "added" && item.url && isQuoted(item.title, item.url));
  return [
    same.length > 0 && `Nothing was added or changed for ${labels(same)}: it was on the list like this already.`,
    unread.length > 0 &&
      `${labels(unread)} has only its address for a title. Read it with web_read, and save its title, with a line or two as notes. If that fails, leave it.`,
    "Errand shows the person each item with its deadline, reminder and any clash, so repeat none of that. End with a word or two.",
    MORE_FIELDS,
  ]
    .filter(Boolean)
    .join("\n");
}

const itemSave = defineTool({
  name: "item_save",
  description: "Add or change list items. Local times: 2027-01-05 15:00, or a date alone.",
  effect: "write",
  kinds: [CHAT],
  personal: true,
  input: Entries,
  run:
    async ({ items }, call) =>
    (tx) =>
      timed(call, async () => {
        const { user, run, stepId, exposed } = call;
        const { text, messageId } = await ownWords(tx, call);
        const said = { words: clip(text, TEXT_LIMIT), messageId, conversationId: run.pins.conversationId };
        const saved = await saveItems(tx, user, items, { ...said, key: `step:${stepId}`, exposed });
        const receipt: Receipt[] = [];
        for (const each of saved) receipt.push(await receiptOf(tx, call, each));
        const shown = await linesOf(
          tx,
          user,
          saved.map(({ item }) => item),
        );
        return { ...markedIfOutside(shown), advice: adviceOn(saved), receipt, loads: [itemList.name] };
      }),
});

const itemList = defineTool({
  name: "item_list",
  description:
    "Read the person's list of to-dos, notes, links and events. An id gives one with their words and its notes.",
  effect: "read",
  personal: true,
  onDemand: [CHAT, TASK, CHECK],
  input: z.preprocess(
    withoutBlanks,
    z.object({
      id: z.coerce.string().max(100).optional().describe("Such as I7"),
      q: z.string().max(500).optional().describe("Words that it has. Finds closed and imported ones too"),
      type: z.enum(TYPES).optional(),
      status: z.enum(STATUSES).optional().describe("Default: open"),
      offset: z.coerce.number().int().min(0).max(1_000_000).optional(),
    }),
  ),
  async run({ id, q, type, status, offset = 0 }, { ctx, user, run }) {
    const advice = run.kind === CHAT ? MORE_FIELDS : "";
    const wanted = status ?? (q ? undefined : "open");
    const filter = { q, type: type && [type], status: wanted && [wanted], imported: q || type ? undefined : false };
    const order = wanted === "open" ? "soonest" : "newest";
    const found = id
      ? [await requireItem(ctx, user.id, whichOf(id))]
      : await findItems(ctx, user.id, { ...filter, order, limit: LISTED + 1, offset });
    if (found.length === 0) return "There are none.";
    const { text, untrusted } = await linesOf(ctx, user, found.slice(0, LISTED), found.length === 1, status === "done");
    const more = found.length > LISTED ? `There are more: give offset ${offset + LISTED}. ` : "";
    return { text, untrusted, advice: more + advice };
  },
});

export const itemTools: Tool[] = [itemSave, itemList];
