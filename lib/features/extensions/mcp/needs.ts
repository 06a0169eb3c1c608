import { z } from "zod";
import { digestOf } from "@/lib/adapters/mcp/listing";
import { type Field, Question, type Reply } from "@/lib/adapters/mcp/question";
import { lockUser } from "@/lib/core/accounts/users";
import type { NeedKind } from "@/lib/core/needs/kind";
import { ask, type Need, needOf, openNeeds } from "@/lib/core/needs/needs";
import { LONGEST_APPROVAL_MS, termsOf } from "@/lib/core/runs/approval";
import { interrupt } from "@/lib/core/runs/lifecycle";
import { note } from "@/lib/core/runs/markup";
import { About, kindOf } from "@/lib/core/runs/run";
import { lockThread, resume, tell } from "@/lib/core/runs/threads";
import type { ToolCall } from "@/lib/core/runs/tool";
import { later } from "@/lib/platform/clock";
import type { Tx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import type { Locale } from "@/lib/platform/i18n";
import { ById, type Procedure, procedure } from "@/lib/platform/operation";
import { clip, escapeMarkdown, inlineCode, visible } from "@/lib/platform/text";
import { optionsOf, replyTo } from "./replies";
import { pathOf, problemOf, type ServerRow, subjectOf } from "./server";
import { TEXTS } from "./texts";

const Asked = z.object({
  /** Of its McpQuestion. */
  id: z.string(),
  about: About,
  thread: z.object({ id: z.string(), agentId: z.string(), kind: z.string() }),
  server: z.string(),
  tool: z.string(),
  question: Question,
});

const literal = (text: string): string => escapeMarkdown(visible(text));

function fieldLine({ label, hint, type, required, choices, default: preset }: Field, locale: Locale): string {
  const t = TEXTS[locale];
  const shown = (value: unknown): string =>
    typeof value === "boolean"
      ? t[value ? "yes" : "no"]
      : (choices?.find((each) => each.value === value)?.label ?? String(value));
  const list =
    type === "boolean" ? `${t.yes} / ${t.no}` : clip(choices?.map((each) => each.label).join(" / ") ?? "", 300);
  const notes = [
    required && preset === undefined && t.required,
    hint,
    list && (type === "array" ? `${t.several} ${list}` : list),
    preset !== undefined && t.byDefault(clip([preset].flat().map(shown).join(", "), 100)),
  ];
  return [`- **${literal(label)}**`, ...notes.flatMap((each) => (each ? literal(each) : []))].join(" · ");
}

/** Only a person answers it: no tool of a model's looks for this kind. */
export const mcpQuestionNeed: NeedKind<z.infer<typeof Asked>> = {
  name: "mcp_question",
  payload: Asked,
  endsWithRun: true,
  hold: lockThread,
  show({ id, about, server, tool, question }, locale) {
    const t = TEXTS[locale];
    const { message, url, fields } = question;
    const options = optionsOf(question, locale).map(({ label }) => visible(label));
    const [first, other] = fields;
    const inWords = first !== undefined && (other !== undefined || options.length === 0);
    const lines = [
      t.during(inlineCode(tool)),
      literal(message).replace(/^/gm, "> "),
      url && `${t.openPage(inlineCode(new URL(url).host))}\n\n<${url}>`,
      fields.map((field) => fieldLine(field, locale)).join("\n"),
      inWords && `${other ? t.replyLines(inlineCode(visible(`${first.label}: …`))) : t.replyWith} ${t.goesTo}`,
    ];
    return {
      ...about,
      title: [about.title, t.asks(server)].filter(Boolean).join(" · "),
      text: lines.filter(Boolean).join("\n\n"),
      options,
      acceptsText: first !== undefined,
      link: inWords ? { label: t.fillIn, path: `/settings/mcp/questions/${id}` } : undefined,
    };
  },
  async settle(tx, user, need, answer) {
    const { id, question, tool } = need.payload;
    const thread = { ...need.payload.thread, userId: user.id };
    const reply: Reply = answer === "expired" ? { action: "cancel" } : replyTo(question, answer);
    const [row] = await tx.db.mcpQuestion.updateManyAndReturn({ where: { id, userId: user.id }, data: { reply } });
    if (!row || row.live) return;
    // A chat says nothing by itself long after the person has gone.
    if (answer === "expired" && kindOf(tx, thread).foreground) {
      const waits = (await tx.db.run.count({ where: { id: row.runId, state: "waiting" } })) > 0;
      if (waits) return void (await interrupt(tx, user, thread.id, { outcome: "stopped" }));
    }
    if (row.resume) return resume(tx, thread);
    const text = {
      accept: `The person has now answered the question that ${tool} asked. Unless its result shows that the work was done, call it again with the same arguments: it then gets their answer.`,
      decline: `The person has declined to answer the question that ${tool} asked. Do not call it again; say what was left undone.`,
      cancel: `The question that ${tool} asked has expired with no answer. Go on without it, and say what was left undone.`,
    }[reply.action];
    await tell(tx, thread, `need:${need.id}`, { text: note(text) }, "person");
  },
};

export type Asker = { call: ToolCall; server: ServerRow; tool: string };

/** Stores a question and puts it to the person, for as long as an approval would wait. Gives its id. */
export async function askPerson(
  tx: Tx,
  { call: { user, run }, server, tool }: Asker,
  key: string,
  question: Question,
  row: { mark: string; live?: boolean; resume?: object },
): Promise<string> {
  const { threadId, agentId, kind, pins } = run;
  const { foreground } = kindOf(tx, run);
  const id = digestOf(key);
  await tx.db.mcpQuestion.createMany({ data: { ...row, id, userId: user.id, runId: run.id }, skipDuplicates: true });
  const thread = { id: threadId, agentId, kind };
  await ask(tx, user, mcpQuestionNeed, key, {
    subject: threadId,
    conversationId: pins.conversationId,
    payload: { id, about: pins.about ?? { title: "" }, thread, server: server.name, tool, question },
    push: foreground ? { class: "reply" } : { threadId },
    awaited: true,
    expiresAt: later(tx.clock, LONGEST_APPROVAL_MS),
    goodForMs: termsOf(foreground, pins.unattended !== undefined).ms,
  });
  return id;
}

export type McpForm = Question & { id: string; server: string; need: Need };

/** The form behind a question's need. Its answer is that need's, as a JSON object in `text`. */
export const getMcpForm: Procedure<ById, McpForm> = procedure(ById, async (ctx, user, { id }) => {
  const where = { userId: user.id, kind: mcpQuestionNeed.name, payload: { path: ["id"], equals: id } };
  const row = await ctx.db.need.findFirst({ where });
  if (!row) throw new Refusal("not_found", "There is no such question.", "没有找到这个问题。");
  const { server, question } = Asked.parse(row.payload);
  return { id, server, ...question, need: needOf(ctx, user, row) };
});

const Lapsed = z.object({ id: z.string(), name: z.string() });

export const mcpSignInNeed: NeedKind<z.infer<typeof Lapsed>> = {
  name: "mcp_sign_in",
  failure: true,
  payload: Lapsed,
  show(server, locale) {
    const t = TEXTS[locale];
    const link = { label: t.openSettings, path: pathOf(server) };
    return { title: t.signInTitle(server.name), text: t.signIn, options: [t.dismiss], acceptsText: false, link };
  },
  settle: async () => {},
};

/** Once, until the server has worked again. A chat's own reply says it, so only background work pushes. */
export async function askToSignIn(tx: Tx, { call: { user, run, stepId }, server }: Asker): Promise<void> {
  if (problemOf(server)?.unauthorized) return;
  const { id, name } = server;
  const subject = subjectOf(server);
  await lockUser(tx, user.id);
  if ((await openNeeds(tx, user.id, { subject })).length > 0) return;
  const quiet = kindOf(tx, run).foreground || run.pins.unattended === "observing";
  await ask(tx, user, mcpSignInNeed, `${subject}:${stepId}`, {
    subject,
    conversationId: run.pins.conversationId,
    payload: { id, name },
    push: quiet ? undefined : { subject },
  });
}
