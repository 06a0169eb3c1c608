import { z } from "zod";
import { lockUser } from "@/lib/core/accounts/users";
import { MESSAGE_LIMIT } from "@/lib/core/conversations/messages";
import type { Scope, Tx } from "@/lib/platform/ctx";
import type { Prisma, Template as TemplateRow } from "@/lib/platform/db/generated/client";
import { Refusal } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { wake } from "@/lib/platform/jobs/wake";
import { ById, type Command, command, Paging, type Procedure, procedure, sizedText } from "@/lib/platform/operation";
import { oneLine } from "@/lib/platform/text";
import { type Expansion, expand } from "./expand";
import { builtInBehind, keyOf, TemplateName } from "./names";
import { parametersOf, usageOf } from "./syntax";

/** Keeps a user's templates in the menus of their chat apps. */
export const MENU_JOB = "chat-menu";

const MOST_TEMPLATES = 100;
const MOST_PARAMETERS = 20;
const TEXT_LIMIT = 20_000;

type Fields = Pick<TemplateRow, "name" | "description" | "text" | "inGroups">;

export type Template = Fields & {
  id: string;
  parameters: { name: string; required: boolean }[];
  /** Such as `/trip <city> [days]`. */
  usage: string;
  createdAt: Date;
};

const Text = sizedText(TEXT_LIMIT).regex(/\S/, "must not be empty");
const Fields = z.strictObject({
  name: TemplateName,
  description: z.string().max(200).transform(oneLine),
  text: Text,
  inGroups: z.boolean(),
});

function templateOf({ id, name, description, text, inGroups, createdAt }: TemplateRow): Template {
  const all = parametersOf(text);
  const parameters = all.map((parameter) => ({ name: parameter.name, required: parameter.fallback === null }));
  return { id, name, description, text, inGroups, parameters, usage: usageOf(name, all), createdAt };
}

export async function findTemplates(
  scope: Scope,
  where: Prisma.TemplateWhereInput & { userId: string },
  take?: number,
  skip?: number,
): Promise<Template[]> {
  return (await scope.db.template.findMany({ where, orderBy: { name: "asc" }, take, skip })).map(templateOf);
}

async function requireTemplate(scope: Scope, userId: string, id: string): Promise<Template> {
  const [found] = await findTemplates(scope, { userId, id });
  if (!found) throw new Refusal("not_found", "There is no such template.", "没有找到这个模板。");
  return found;
}

function checkText(text: string): void {
  const parameters = parametersOf(text);
  if (parameters.length > MOST_PARAMETERS)
    throw new Refusal(
      "invalid_input",
      `text: has more than the limit of ${MOST_PARAMETERS} arguments.`,
      `一个模板最多只能有 ${MOST_PARAMETERS} 个参数。`,
    );
  if (parameters.filter(({ rest }) => rest).length > 1)
    throw new Refusal(
      "invalid_input",
      "text: only one argument can take the rest of the message, as {{text...}} does.",
      "只能有一个参数像 {{text...}} 这样接收剩下的全部内容。",
    );
}

async function checkName(tx: Tx, userId: string, name: string, id?: string): Promise<void> {
  const builtIn = builtInBehind(name);
  if (builtIn)
    throw new Refusal(
      "conflict",
      `name: /${name} would hide Errand's own /${builtIn}. Choose another.`,
      `/${name} 会和 Errand 自带的 /${builtIn} 冲突，请换一个名称。`,
    );
  const all = await tx.db.template.findMany({ where: { userId }, select: { id: true, name: true } });
  const twin = all.find((other) => other.id !== id && keyOf(other.name) === keyOf(name));
  if (twin) throw new Refusal("conflict", `name: /${twin.name} exists already.`, `已经有 /${twin.name} 这个模板了。`);
  if (!id && all.length >= MOST_TEMPLATES)
    throw new Refusal(
      "conflict",
      `You have the limit of ${MOST_TEMPLATES} templates. Delete one first.`,
      `模板最多 ${MOST_TEMPLATES} 个，请先删除一个。`,
    );
}

async function beginChange(tx: Tx, userId: string): Promise<void> {
  await wake(tx, MENU_JOB, userId);
  await lockUser(tx, userId);
}

export const listTemplates: Procedure<Paging, Template[]> = procedure(Paging, (ctx, user, { limit, offset }) =>
  findTemplates(ctx, { userId: user.id }, limit, offset),
);

export const getTemplate: Procedure<ById, Template> = procedure(ById, (ctx, user, { id }) =>
  requireTemplate(ctx, user.id, id),
);

export const createTemplate: Command<Pick<Fields, "name" | "text"> & Partial<Fields>, Template> = command(
  Fields.partial({ description: true, inGroups: true }),
  async (tx, { id: userId }, { description = "", ...fields }) => {
    checkText(fields.text);
    await beginChange(tx, userId);
    await checkName(tx, userId, fields.name);
    const data = { ...fields, description, id: newId(), userId, createdAt: tx.clock.now() };
    return templateOf(await tx.db.template.create({ data }));
  },
);

export const updateTemplate: Command<ById & Partial<Fields>, Template> = command(
  Fields.partial().extend({ id: z.string().max(100) }),
  async (tx, { id: userId }, { id, ...data }) => {
    await beginChange(tx, userId);
    await requireTemplate(tx, userId, id);
    if (data.text !== undefined) checkText(data.text);
    if (data.name !== undefined) await checkName(tx, userId, data.name, id);
    return templateOf(await tx.db.template.update({ where: { id, userId }, data }));
  },
);

export const deleteTemplate: Command<ById, ById> = command(ById, async (tx, { id: userId }, { id }) => {
  await beginChange(tx, userId);
  await requireTemplate(tx, userId, id);
  await tx.db.template.deleteMany({ where: { id, userId } });
  return { id };
});

export type Preview = Expansion & { usage: string };

/** What a text, saved or not, would send for these arguments. */
export const previewTemplate: Procedure<{ name: string; text: string; arguments: string }, Preview> = procedure(
  z.object({ name: TemplateName.default("name"), text: Text, arguments: sizedText(MESSAGE_LIMIT).default("") }),
  async (_ctx, { locale }, input) => {
    checkText(input.text);
    return { usage: usageOf(input.name, parametersOf(input.text)), ...expand(input, input.arguments.trim(), locale) };
  },
);
