// From what a person types, such as 3, #3, R2 or the start of an id, to the thing that they mean.
import type { z } from "zod";
import type { Client } from "../client";
import { CommandError } from "../exit";
import { t } from "../language";
import { Agent, Conversation, Need, Rule, Task } from "../shapes";

const SHORT_ID = 6;
const SHORTEST_ID = 4;
const FIRST_PAGE = 200;

export const shortId = ({ id }: { id: string }): string => id.slice(0, SHORT_ID);

const tidy = (typed: string): string => typed.normalize("NFKC").trim().toLowerCase();

function byId<T extends { id: string }>(all: T[], typed: string): T | undefined {
  const start = tidy(typed);
  const [found, other] = start.length < SHORTEST_ID ? [] : all.filter(({ id }) => id.startsWith(start));
  if (other) throw new CommandError("usage", t(`Several ids start with ${start}.`, `有多个 ID 以 ${start} 开头。`));
  return found;
}

async function numbered<T extends { number: number }>(
  client: Client,
  path: string,
  shape: z.ZodType<T>,
  typed: string,
): Promise<T | undefined> {
  const digits = /^[#r]?(\d{1,9})$/.exec(tidy(typed))?.[1];
  if (!digits) return /^\w+$/.test(typed) ? client.get(`${path}/${typed}`, shape) : undefined;
  const isIt = ({ number }: T): boolean => number === Number(digits);
  const latest = await client.list(path, shape, FIRST_PAGE);
  return latest.find(isIt) ?? (latest.length < FIRST_PAGE ? undefined : (await client.list(path, shape)).find(isIt));
}

export async function findTask(client: Client, typed: string): Promise<Task> {
  const number = Number(/^#?(\d{1,9})$/.exec(tidy(typed))?.[1]);
  // The plain list leaves workers out.
  const path = number > 0 ? `/tasks?number=${number}` : "/tasks";
  const task = /^r\d+$/.test(tidy(typed)) ? undefined : await numbered(client, path, Task, typed);
  if (task) return task;
  throw new CommandError("not_found", t(`There is no task ${typed}.`, `没有找到任务 ${typed}。`));
}

export async function findRule(client: Client, typed: string): Promise<Rule> {
  const rule = await numbered(client, "/rules", Rule, typed);
  if (rule) return rule;
  throw new CommandError("not_found", t(`There is no rule ${typed}.`, `没有找到规则 ${typed}。`));
}

/** By id and never by its place in the list, which a new need would shift. */
export async function findNeed(client: Client, typed: string): Promise<Need> {
  const need = byId(await client.list("/needs", Need), typed);
  if (need) return need;
  throw new CommandError(
    "not_found",
    t(
      `No open need has the id ${typed}. \`errand needs\` lists them.`,
      `没有 ID 为 ${typed} 的待处理事项，可用 \`errand needs\` 查看。`,
    ),
  );
}

export const allConversations = (client: Client): Promise<Conversation[]> =>
  client.list("/conversations?named=true", Conversation);

/** A name of this agent's comes first, then a title. An id counts from its short form on, so that a new name is not taken for one. */
export function conversationIn(all: Conversation[], agentId: string, typed: string): Conversation | undefined {
  const own = all.filter((each) => each.agentId === agentId && each.name !== null);
  const named =
    own.find(({ name }) => name?.toLowerCase() === tidy(typed)) ??
    own.findLast(({ title }) => title !== "" && tidy(title) === tidy(typed));
  return named ?? (tidy(typed).length >= SHORT_ID ? byId(all, typed) : undefined);
}

/** The agent that was named, or else `assistant`, or else the oldest. */
export async function findAgent(client: Client, typed: string | undefined): Promise<Agent> {
  const agents = await client.list("/agents", Agent);
  const agent = agents.find(({ id }) => id === (typed ?? "assistant")) ?? (typed ? undefined : agents.at(-1));
  if (agent) return agent;
  const ids = agents.map(({ id }) => id).join(", ");
  throw new CommandError(
    "not_found",
    t(`There is no agent ${typed}. You have: ${ids}.`, `没有找到助手 ${typed}。现有：${ids}。`),
  );
}
