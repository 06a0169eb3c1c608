import { z } from "zod";
import { Refusal, Unreachable } from "@/lib/platform/errors";
import type { Words } from "@/lib/platform/i18n";
import { clip } from "@/lib/platform/text";
import { tooLarge } from "../files";
import type { Attachment, Service, SetUp } from "../service";
import { parseJson, readUpTo, same } from "../wire";
import { call, placeOf, request, resultOf, says, type TelegramLink, withoutToken } from "./api";
import { type Credentials, credentials } from "./credentials";
import { eventsOf } from "./events";
import { listen } from "./poll";
import { FIELDS, GUIDE, TEXTS } from "./texts";
import { ALLOWED_UPDATES } from "./wire";

/** The most that Telegram lets a bot download. */
const MAX_DOWNLOAD = 20 * 2 ** 20;
const DOWNLOAD_MS = 120_000;
/** A spinner or a typing sign is of no use later than this. */
const SIGN_MS = 5_000;
/** Telegram tries a failing webhook every two minutes or sooner, so an older error has passed. */
const RECENT_MS = 10 * 60_000;
/** In a small group, an app sends a command from the menu without the bot's name, and that is no mention. */
const MENU_SCOPE = { type: "all_private_chats" };
const MENU_NAME = /^[a-z\d_]{1,32}$/;
const LONGEST_MENU = 100;
const MENUS = [
  { locale: "en", language_code: "" },
  { locale: "zh-CN", language_code: "zh" },
] as const;

const Anything = z.unknown();
const Bot = z.object({ id: z.number(), first_name: z.string(), username: z.string() });
const Located = z.object({ file_path: z.string(), file_size: z.number().default(0) });
const WebhookInfo = z.object({
  url: z.string(),
  pending_update_count: z.number().default(0),
  last_error_date: z.number().default(0),
  last_error_message: z.string().default(""),
});

async function setUp(link: TelegramLink, { webhookUrl, commands }: SetUp): Promise<void> {
  for (const { locale, language_code } of MENUS) {
    const menu = commands.map(({ name, description }) => ({
      command: name.replace(/^\//, ""),
      description: clip(description[locale], 256),
    }));
    const answer = await call(link, "setMyCommands", { commands: menu, scope: MENU_SCOPE, language_code }, Anything);
    // Telegram limits how often a menu is set, and the last one stays.
    if (answer.kind !== "refused" || answer.status !== 429) resultOf(answer);
  }
  if (webhookUrl === null) return tearDown(link);
  const webhook = { url: webhookUrl, secret_token: link.webhookSecret, allowed_updates: ALLOWED_UPDATES };
  const answer = await call(link, "setWebhook", webhook, Anything);
  // It takes one a second, even of the same.
  if (answer.kind === "refused" && answer.status === 429 && (await webhookInfo(link)).url === webhookUrl) return;
  resultOf(answer);
}

async function tearDown(link: TelegramLink): Promise<void> {
  resultOf(await call(link, "deleteWebhook", {}, Anything));
}

async function webhookInfo(link: TelegramLink): Promise<z.infer<typeof WebhookInfo>> {
  return resultOf(await call(link, "getWebhookInfo", {}, WebhookInfo));
}

async function trouble(link: TelegramLink, webhookUrl: string | null): Promise<Words | null> {
  const info = await webhookInfo(link);
  if (info.url !== (webhookUrl ?? "")) return webhookUrl ? TEXTS.webhookGone : TEXTS.webhookSet;
  // The last error is still reported after deliveries have resumed.
  const recent = link.clock.now().getTime() - info.last_error_date * 1_000 < RECENT_MS;
  const failing = webhookUrl && recent && info.pending_update_count > 0;
  return failing ? TEXTS.webhookFails(withoutToken(link, info.last_error_message)) : null;
}

async function download(link: TelegramLink, { ref, size = 0 }: Attachment, limit: number): Promise<Uint8Array> {
  if (size > limit) throw tooLarge(Math.min(limit, MAX_DOWNLOAD));
  // Telegram answers only once it has fetched the file itself, and gives every failure of that as a 400.
  const answer = await call(link, "getFile", { file_id: ref }, Located, DOWNLOAD_MS);
  if (says(answer, /temporarily unavailable/)) throw new Unreachable(TEXTS.fileAway.en, TEXTS.fileAway["zh-CN"]);
  if (says(answer, /file is too big/)) throw tooLarge(MAX_DOWNLOAD);
  const { file_path, file_size } = resultOf(answer);
  if (file_size > limit) throw tooLarge(limit);
  const path = `/file/bot${link.credentials.token}/${file_path.split("/").map(encodeURIComponent).join("/")}`;
  const answered = await request<Uint8Array>(link, path, { limitMs: DOWNLOAD_MS }, async (response) => {
    const { ok, status, body } = response;
    if (status >= 500 || status === 429) return { kind: "lost", reason: TEXTS.fileAway };
    if (!ok || !body)
      throw new Refusal("not_found", "Telegram no longer has the file.", "Telegram 上已经没有这个文件了。");
    const bytes = await readUpTo(response, limit);
    if (!bytes) throw tooLarge(limit);
    return { kind: "ok", result: Buffer.from(bytes) };
  });
  return resultOf(answered);
}

export const service: Service<Credentials> = {
  credentials,
  fields: FIELDS,
  guide: GUIDE,
  async identify(link) {
    const { id, first_name, username } = resultOf(await call(link, "getMe", {}, Bot));
    return { id: String(id), name: first_name, handle: username, url: `https://t.me/${encodeURIComponent(username)}` };
  },
  setUp,
  async setMenu(link, address, all) {
    const scope = { type: "chat", chat_id: placeOf(address).chat_id };
    const commands = all
      ?.filter(({ name }) => MENU_NAME.test(name))
      .slice(0, LONGEST_MENU)
      .map(({ name, description }) => ({ command: name, description: clip(description, 256) }));
    resultOf(await call(link, commands ? "setMyCommands" : "deleteMyCommands", { commands, scope }, Anything));
  },
  tearDown,
  trouble,
  pairingUrl: ({ url }, code) => `${url}?start=${code.replace(/[^\w-]/g, "")}`,
  receive(link, { headers, body }) {
    // Telegram signs nothing, but repeats the secret that `setUp` gave it.
    const secret = headers.get("x-telegram-bot-api-secret-token");
    if (!secret || !same(secret, link.webhookSecret)) {
      throw new Refusal("unauthorized", "The webhook's secret is wrong.", "Webhook 密钥不正确。");
    }
    const update = parseJson(body);
    if (update === undefined) throw new Refusal("invalid_input", "The body is not JSON.", "请求体不是 JSON。");
    return { events: eventsOf(link, update), response: () => ({}) };
  },
  listen,
  download,
  async acknowledge(link, { press, toast }) {
    const parameters = { callback_query_id: press.ref, text: clip(toast, 200) };
    const answer = await call(link, "answerCallbackQuery", parameters, Anything, SIGN_MS);
    if (!says(answer, /query is too old/)) resultOf(answer);
  },
  async typing(link, address) {
    resultOf(await call(link, "sendChatAction", { ...placeOf(address), action: "typing" }, Anything, SIGN_MS));
    return null;
  },
};
