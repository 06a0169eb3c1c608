import { z } from "zod";
import { PROPOSED } from "@/lib/core/conversations/messages";
import type { NeedKind } from "@/lib/core/needs/kind";
import { ask, withdraw } from "@/lib/core/needs/needs";
import { kindOf } from "@/lib/core/runs/run";
import { defineTool, type Tool } from "@/lib/core/runs/tool";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import { TASK } from "@/lib/features/tasks/row";
import { Refusal } from "@/lib/platform/errors";
import { wake } from "@/lib/platform/jobs/wake";
import { fenced, inlineCode, visible } from "@/lib/platform/text";
import { skillsIn, staged } from "./add";
import { bundleOf } from "./bundle";
import { MANIFEST, writeManifest } from "./manifest";
import { HOW_TO_SAVE } from "./prompts";
import { Content, DRAFT_NEED, findStored, pruneSkill, saveSkill } from "./store";
import { TEXTS } from "./texts";
import { SAVE } from "./tool-names";

/** The person must be able to read it all, also in a chat app. */
const DRAFT_LENGTH = 12_000;
const ACCEPT = 1;

const Written = z.object({ path: z.string().min(1).max(200), content: z.string().min(1) });
const Draft = Content.extend({ written: z.array(Written), replaces: z.boolean() });

/** A draft is only this need's payload, so nothing can list or load it before the person accepts. */
export const draftNeed: NeedKind<z.infer<typeof Draft>> = {
  name: DRAFT_NEED,
  payload: Draft,
  show({ name, text, written, replaces }, locale) {
    const t = TEXTS[locale];
    const files = [{ path: MANIFEST, content: text }, ...written].map(
      ({ path, content }) => `${inlineCode(visible(path))}\n\n${fenced(visible(content.trimEnd()))}`,
    );
    return {
      title: t.title(name),
      text: [t.lead, ...(replaces ? [t.replaces] : []), ...files].join("\n\n"),
      options: [t.accept, t.discard],
      acceptsText: false,
    };
  },
  async settle(tx, user, { payload }, answer) {
    if (answer === "expired" || answer.option !== ACCEPT) {
      if (payload.folder) await wake(tx, pruneSkill, payload.folder);
      return;
    }
    const { id } = await saveSkill(tx, user.id, Content.parse(payload), payload.replaces);
    await tx.db.skill.update({ where: { id }, data: { enabled: true } });
  },
};

export const skillSave: Tool = defineTool({
  name: SAVE,
  description: "Draft a skill from how a job was done, for the person to accept. An existing name replaces that skill.",
  effect: "write",
  risk: () => ({ bookkeeping: true }),
  kinds: [CHAT, TASK],
  onDemand: [CHAT, TASK],
  personal: true,
  notInherited: true,
  briefing: async () => () => HOW_TO_SAVE,
  input: z.object({
    name: z.string().min(1).max(64).describe("Such as compare-flights"),
    description: z.string().min(1).max(1_024).describe("What it does and when to use it, in a sentence or two"),
    instructions: z.string().min(1).describe("Markdown"),
    tools: z.array(z.string().max(100)).max(50).optional().describe("Only if they want it limited to these"),
    files: z.array(Written).max(10).optional().describe("Scripts or templates, such as scripts/clean.py"),
  }),
  async run({ instructions: body, files: written = [], ...fields }, { ctx, user, run, stepId }) {
    if (run.pins.unattended || run.pins.outsider)
      throw new Refusal(
        "forbidden",
        "Only work that the person started can draft a skill.",
        "只有你亲自发起的工作才能起草技能。",
      );
    const all = [{ path: MANIFEST, content: writeManifest({ ...fields, body }) }, ...written];
    if (all.reduce((sum, { content }) => sum + content.length, 0) > DRAFT_LENGTH)
      throw new Refusal(
        "too_large",
        `A draft holds ${DRAFT_LENGTH} characters at most, with its files. Shorten it.`,
        `草稿连同文件最多 ${DRAFT_LENGTH} 个字符。`,
      );
    const bundle = bundleOf(
      "",
      all.map(({ path, content }) => ({ path, bytes: Buffer.from(content) })),
    );
    const [skill] = (await skillsIn(ctx, bundle)).found;
    const content = { ...(await staged(ctx, user.id, bundle, skill)), source: null };
    return async (tx) => {
      const subject = `skill:${skill.name}`;
      const replaces = (await findStored(tx, user.id, [skill.name])).length > 0;
      await withdraw(tx, user.id, { subject, kind: DRAFT_NEED }, TEXTS[user.locale].superseded);
      await ask(tx, user, draftNeed, `step:${stepId}`, {
        subject,
        conversationId: run.pins.conversationId,
        payload: { ...content, written, replaces },
        push: {
          ...(kindOf(tx, run).foreground ? { class: "reply" } : { threadId: run.threadId }),
          key: PROPOSED + stepId,
          outside: true,
        },
        awaited: true,
      });
      return "The person is shown the whole draft, to accept or discard. It is not a skill until they accept. Say so in one line, without repeating it. To change it, call this again.";
    };
  },
});
