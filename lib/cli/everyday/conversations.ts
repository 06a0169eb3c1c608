import { plainText } from "@/lib/adapters/channels/markdown";
import { type Client, connect } from "../client";
import { CommandError } from "../exit";
import { t } from "../language";
import { emit } from "../output";
import type { Conversation, MessageItem } from "../shapes";
import { messagesIn, timelineOf } from "../talk/turn";
import { prose } from "./card";
import { allConversations, conversationIn, findAgent, shortId } from "./find";
import { nameOfFile, when } from "./format";
import { emitList } from "./list";

type Whose = { agent?: string };

async function find(client: Client, typed: string, { agent }: Whose): Promise<Conversation> {
  const found = conversationIn(await allConversations(client), (await findAgent(client, agent)).id, typed);
  if (found) return found;
  throw new CommandError("not_found", t(`There is no conversation ${typed}.`, `没有找到对话 ${typed}。`));
}

/** One that was begun on the page has its id for a name. One that was renamed there answers to both. */
function labelOf({ id, name, title }: Conversation): string {
  if (name === null || name === id) return title;
  return title && title !== name ? `${title} (${name})` : name;
}

export async function list(): Promise<void> {
  const all = await allConversations(connect());
  emitList(
    all.sort((a, b) => (b.lastInboundAt ?? "").localeCompare(a.lastInboundAt ?? "")),
    ["ID", t("NAME", "名称"), t("AGENT", "助手"), t("CHANNEL", "渠道"), t("LAST", "最近"), t("FOLDER", "文件夹")],
    (each) => [
      shortId(each),
      labelOf(each),
      each.agentId,
      each.channel,
      when(each.lastInboundAt),
      each.folder?.path ?? "",
    ],
    t("No conversations.", "没有对话。"),
  );
}

export async function show(typed: string, { limit, ...whose }: Whose & { limit: number }): Promise<void> {
  const client = connect();
  const conversation = await find(client, typed, whose);
  const messages = messagesIn((await timelineOf({ client }, conversation, `count=${limit}`)).items).slice(-limit);
  const shown = ({ mine, createdAt, text, files }: MessageItem): string => {
    const body = [mine ? text : plainText(text), ...files.map((file) => `[${nameOfFile(file)}]`)].join("\n");
    return `${when(createdAt)} ${mine ? t("you", "你") : conversation.agentId}\n${prose(body).replace(/^(?=.)/gm, "  ")}`;
  };
  emit({ ...conversation, messages }, messages.map(shown).join("\n\n"));
}

export async function revoke(typed: string, whose: Whose): Promise<void> {
  const client = connect();
  const conversation = await find(client, typed, whose);
  const path = conversation.folder?.path;
  await client.delete(`/conversations/${conversation.id}/folder`);
  emit(
    { ...conversation, folder: null },
    path
      ? t(`It no longer reaches ${path}.`, `它不能再访问 ${path} 了。`)
      : t("It has no folder.", "它没有自己的文件夹。"),
  );
}
