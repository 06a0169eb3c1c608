import { z } from "zod";
import { inert } from "@/lib/core/runs/markup";
import { kindOf } from "@/lib/core/runs/run";
import { defineTool, type Tool } from "@/lib/core/runs/tool";
import { personInputs } from "@/lib/core/runs/transcript";
import { Refusal } from "@/lib/platform/errors";
import { clip, oneLine } from "@/lib/platform/text";
import { dateText, dayOf, instantsAt, timeText, wallAt } from "@/lib/platform/wall";
import { find, type Told, type Wanted } from "./find";
import { QUERY_LENGTH } from "./query";
import type { Kind } from "./source";

const SHOWN = 8;
const SNIPPET_LENGTH = 500;
const TITLE_LENGTH = 200;

/** They are written in the query and taught by the result, since parameters would cost tokens in every request. */
const FILTER = /(?<=^|\s)(in|after|before|page):(\S+)/gi;
const FILTERS = "in:memories, in:items, in:messages, after:YYYY-MM-DD (from that day on), before:YYYY-MM-DD";
const KIND_NAMES: [RegExp, Kind][] = [
  [/^memor(y|ies)$/, "memory"],
  [/^items?$/, "item"],
  [/^messages?$/, "message"],
];

const NOTHING =
  "Nothing matches. Try other words, or the other language, since the person may have used either. If that finds nothing too, say so and do not guess.";
const MATCHES = {
  all: "",
  some: "; has only some of the words",
  meaning: "; similar in meaning, so it may be unrelated",
};

type Asked = Pick<Wanted, "q" | "kinds" | "after" | "before" | "offset">;

function askedBy(query: string, timezone: string): Asked {
  const asked: Asked = { q: query.replace(FILTER, "").trim(), offset: 0 };
  for (const [filter, name = "", value = ""] of query.toLowerCase().matchAll(FILTER)) {
    const kind = KIND_NAMES.find(([pattern]) => pattern.test(value))?.[1];
    const [, year, month, date] = /^(\d{4})-(\d\d?)-(\d\d?)$/.exec(value) ?? [];
    const day = year ? dayOf(Number(year), Number(month), Number(date)) : null;
    if (name === "in" && kind) asked.kinds = [...(asked.kinds ?? []), kind];
    else if (name === "page" && /^[1-9]\d?$/.test(value)) asked.offset = (Number(value) - 1) * SHOWN;
    else if ((name === "after" || name === "before") && day !== null)
      asked[name] = new Date(instantsAt(day, timezone)[0]);
    else throw new Refusal("invalid_input", `${inert(filter)} is no filter. There are ${FILTERS} and page:2.`);
  }
  if (!asked.q) throw new Refusal("invalid_input", "Give at least one word to look for.");
  return asked;
}

function lineOf({ label, createdAt, match, title, snippet }: Told, timezone: string): string {
  const wall = wallAt(createdAt.getTime(), timezone);
  const text = [title && clip(oneLine(title), TITLE_LENGTH), snippet].filter(Boolean).join(" | ");
  return `- [${label}; written ${dateText(wall)} ${timeText(wall)}${MATCHES[match]}] ${inert(text)}`;
}

export const recall: Tool = defineTool({
  name: "recall",
  description: "Search memories, items and past messages.",
  effect: "read",
  onDemand: ["task", "check"],
  input: z.object({ query: z.string().max(QUERY_LENGTH) }),
  async run({ query }, { ctx, user, run, stepId, signal }) {
    const asked = askedBy(query, user.timezone);
    const { group, conversationId, project: projectId } = run.pins;
    const viewer = { user, agentId: run.agentId, groupId: group ? conversationId : undefined, projectId };
    const except = (await personInputs(ctx, run.id)).flatMap(({ messageId }) => messageId ?? []);
    const paying = { stepId: `embedding:${stepId}`, foreground: kindOf(ctx, run).foreground, signal };
    const wanted = { ...asked, ...paying, except, limit: SHOWN, snippetLength: SNIPPET_LENGTH };
    const { data, more, notice } = await find(ctx, viewer, wanted);
    const advice = [
      viewer.groupId && "In a group, only this group's messages are searched.",
      more &&
        `There are more. Add page:${asked.offset / SHOWN + 2} to the query, or narrow it with words or ${FILTERS}.`,
      notice && `Tell the person this if you did not find what they asked for: ${notice}`,
    ];
    return {
      text: data.map((hit) => lineOf(hit, user.timezone)).join("\n") || NOTHING,
      untrusted: data.some(({ outside }) => outside),
      advice: advice.filter(Boolean).join("\n") || undefined,
    };
  },
});
