import { z } from "zod";
import { updateAgent } from "@/lib/core/agents/agents";
import { localTime } from "@/lib/core/runs/markup";
import { defineTool, type Tool, type ToolCall, type ToolResult } from "@/lib/core/runs/tool";
import { fold } from "@/lib/features/search/words";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import { Refusal } from "@/lib/platform/errors";
import { parseInput } from "@/lib/platform/operation";
import { escapeMarkdown, oneLine } from "@/lib/platform/text";
import { timeText, wallAt } from "@/lib/platform/wall";
import { ProfileChanges, type ProfileView, updateProfile } from "./profile";
import { profileLines } from "./prompts";
import { TEXTS } from "./texts";
import { inPrivateChat, type Turn, turnOf } from "./turn";

const text = (description: string): z.ZodOptional<z.ZodString> => z.string().max(200).optional().describe(description);

const Given = z.object({
  callMe: text('What to call the person, or "none"'),
  agentName: text("What they call you"),
  timezone: text("IANA name, such as Asia/Shanghai"),
  planTime: text('HH:MM at which the daily plan is sent, or "off"'),
  chronotype: z.enum(["early", "late", "none"]).optional(),
  bedtime: text('HH:MM of their sleep goal, or "none"'),
  wakeTime: text('HH:MM, or "none"'),
  coaching: z.boolean().optional().describe("Whether you nudge them about habits and put-off work"),
  tone: text('How you should sound, in their exact words, or "none"'),
});

type Given = z.infer<typeof Given>;
type Field = keyof Given;
type Change = [Field, string | boolean];

const CLEARED = /^(none|off)$/i;
const SLEEP = /sleep|bed|wak|get up|\bup (?:at|by)\b|睡|起|醒|作息|休息|熄灯/i;
const NAME = /call|name|叫|喊|称呼|名字/i;

/** What the person's words must touch on, before a chat that holds outside text may change each. */
const ABOUT: Record<Field, RegExp> = {
  callMe: NAME,
  agentName: NAME,
  timezone:
    /zone|time|utc|gmt|mov(?:ed?|ing)\b|\b(?:i['’]?m|am|are|live|living|based|back|now) in\b|landed|arrived|relocat|时区|时间|时差|搬|住在|回国|落地|[到回].{1,8}了|我(?:现在|已经|人)?[在到]/i,
  planTime: /plan|agenda|briefing|计划|规划|安排|日程|早报|简报/i,
  chronotype: /early|late|morning|night|owl|lark|[早晚夜]/i,
  bedtime: SLEEP,
  wakeTime: SLEEP,
  coaching: /coach|nudg|nag|push me|accountab|督促|监督|教练|催|唠叨/i,
  tone: /tone|sound|speak|talk|语气|口气|说话|风格/i,
};

const FREE_TEXT: Field[] = ["callMe", "agentName", "tone"];

const isIn = (words: string, value: string): boolean => oneLine(fold(words)).includes(oneLine(fold(value)));

/** The words speak of the field and spell out its value, or a zone's city. */
function spellOut(words: string, [field, value]: Change): boolean {
  if (typeof value !== "string" || CLEARED.test(value)) return false;
  const spelt = field === "timezone" ? value.replace(/^.*\//, "").replaceAll("_", " ") : value;
  return ABOUT[field].test(words) && isIn(words, spelt);
}

/** Text must be the person's own to the letter, and any other value one that they have spoken of. */
function refuseUnasked(fields: Change[], { run }: ToolCall, { exposed, now, recent }: Turn): void {
  if (run.tainted) {
    if (fields.every((change) => spellOut(now, change))) return;
    throw new Refusal(
      "forbidden",
      "Not changed: you have read outside text in this turn. Ask the person to say it again in a new message, or to use Settings → Profile.",
      "这一轮读过外部内容，所以没有修改。请再发一条消息说一遍，或在设置里修改。",
    );
  }
  const words = recent
    .slice(-2)
    .map(({ text }) => text)
    .join("\n");
  for (const [field, value] of exposed ? fields : []) {
    const literal = FREE_TEXT.includes(field) && !CLEARED.test(String(value));
    if (literal ? isIn(words, String(value)) : ABOUT[field].test(words)) continue;
    const fix = literal ? "must be the person's exact words" : "is nothing that the person has just spoken of";
    throw new Refusal("forbidden", `Not changed: this chat holds text from outside, and ${field} ${fix}.`);
  }
}

function receiptOf({ ctx, user }: ToolCall, given: Set<Field>, profile: ProfileView, agentName = ""): string {
  const t = TEXTS[user.locale].profile;
  const { timezone, sleep } = profile;
  const parts = [
    given.has("callMe") && t.callMe(profile.callMe),
    given.has("agentName") && t.agentName(agentName),
    given.has("timezone") && t.timezone(timezone, timeText(wallAt(ctx.clock.now().getTime(), timezone))),
    given.has("planTime") && t.planTime(profile.planTime),
    given.has("chronotype") && t.chronotype[profile.chronotype ?? "neither"],
    (given.has("bedtime") || given.has("wakeTime") || given.has("chronotype")) && t.sleep(sleep.from, sleep.to),
    given.has("coaching") && t.coaching(profile.coaching),
    given.has("tone") && t.tone(profile.tone),
  ];
  return escapeMarkdown(t.changed(parts.filter((part) => part !== false)));
}

export const profileSet: Tool = defineTool({
  ...inPrivateChat,
  name: "profile_set",
  description:
    "Set what you call each other, the person's time zone, daily plan time, early or late type, sleep goal, coaching or tone. Give only what they asked to change.",
  onDemand: [CHAT],
  input: Given,
  run:
    async (input: Given, call) =>
    async (tx): Promise<ToolResult> => {
      const { user, run } = call;
      // Models send an empty string for a field that they mean to leave out.
      const fields = Given.keyof().options.flatMap((field): Change[] => {
        const value = input[field];
        return value === undefined || value === "" ? [] : [[field, value]];
      });
      if (fields.length === 0) throw new Refusal("invalid_input", "Give at least one field to change.");
      refuseUnasked(fields, call, await turnOf(tx, call));

      const values = fields.map(([field, value]) => [
        field,
        CLEARED.test(String(value)) ? (FREE_TEXT.includes(field) ? "" : null) : value,
      ]);
      const { agentName, ...changes } = Object.fromEntries(values);
      const profile = await updateProfile.run(tx, user, parseInput(ProfileChanges, changes));
      const renamed = { id: run.agentId, name: oneLine(agentName ?? "") };
      if (agentName !== undefined) await updateAgent.run(tx, user, parseInput(updateAgent.input, renamed));
      const moved = profile.timezone !== user.timezone;
      const lines = [
        "Saved. Errand shows the person what changed. From this reply on:",
        ...profileLines(profile),
        moved &&
          `It is now ${localTime(tx.clock.now(), profile.timezone)}. Existing rules keep the zone that they were made in.`,
      ];
      const receipt = { text: receiptOf(call, new Set(fields.map(([field]) => field)), profile, renamed.name) };
      return { text: lines.filter(Boolean).join("\n"), receipt, changedUser: moved };
    },
});
