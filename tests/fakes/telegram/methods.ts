import { type Entity, parseHtml } from "./html";
import { BOT, type Chat, type Json, type Key, No, type State, type TelegramShown } from "./state";

/** Thrown once a message is shown, to have its connection dropped. */
export const DROP = new No(0, "dropped");
const ANSWER_MS = 15_000;
const IMAGE = /^(89504e47|ffd8ff|52494646)/;

type Content = Pick<TelegramShown, "text" | "entities" | "file">;

function chatOf(state: State, { chat_id }: Json): Chat {
  if (!Number.isSafeInteger(Number(chat_id ?? Number.NaN))) throw state.malformed("chat_id is empty");
  // A bot knows only the chats where someone has written to it.
  const chat = state.chats.get(Number(chat_id));
  if (!chat) throw new No(400, "Bad Request: chat not found");
  if (chat.blocked) throw new No(403, "Forbidden: bot was blocked by the user");
  if (!chat.movedTo) return chat;
  throw new No(400, "Bad Request: group chat was upgraded to a supergroup chat", { migrate_to_chat_id: chat.movedTo });
}

function addressIn(chat: Chat, { message_thread_id: topic }: Json): string {
  if (topic === undefined) return String(chat.wire.id);
  if (!chat.topics.has(Number(topic))) throw new No(400, "Bad Request: message thread not found");
  return `${chat.wire.id}:${topic}`;
}

function textOf(state: State, { text = "", parse_mode }: Json): { text: string; entities: Entity[] } {
  if (typeof text !== "string" || !text.isWellFormed()) throw state.malformed("strings must be encoded in UTF-8");
  if (Buffer.byteLength(text) > 2 ** 15) throw state.malformed("text is too long");
  if (parse_mode !== undefined && parse_mode !== "HTML") throw state.malformed("unsupported parse_mode");
  const parsed = parse_mode ? parseHtml(text) : { text, entities: [] };
  if ("fault" in parsed) throw state.malformed(`can't parse entities: ${parsed.fault}`);
  if (parsed.text.trim() === "") throw state.malformed("message text is empty");
  if (parsed.text.length > 4_096) throw state.malformed("message is too long");
  return { text: parsed.text, entities: parsed.entities.slice(0, 100) };
}

function buttonsOf(state: State, { reply_markup }: Json): Pick<TelegramShown, "rows" | "buttons"> {
  const rows = (reply_markup as { inline_keyboard?: Key[][] } | undefined)?.inline_keyboard ?? [];
  if (rows.flat().length > 100 || rows.some((row) => row.length > 8)) throw state.malformed("reply markup is too long");
  for (const { text, callback_data } of rows.flat()) {
    if (!text?.isWellFormed()) throw state.malformed("can't parse inline keyboard button");
    if (!callback_data || Buffer.byteLength(callback_data) > 64) throw state.malformed("BUTTON_DATA_INVALID");
  }
  return { rows, buttons: rows.flat().map(({ text }) => text) };
}

/** Throws for a scripted fault that comes before the message is shown. True if the connection is to be dropped. */
function meetFault(state: State, words: string, marked: boolean): boolean {
  const now = state.clock.now().getTime();
  const at = state.faults.findIndex(
    ({ fault, fragment }) => words.includes(fragment) && (marked || fault.kind !== "bad_markup"),
  );
  const fault = at >= 0 && now >= state.limitedUntil ? state.faults.splice(at, 1)[0]?.fault : undefined;
  if (fault?.kind === "rate_limit") state.limitedUntil = now + fault.seconds * 1_000;
  const retry_after = Math.ceil((state.limitedUntil - now) / 1_000);
  if (retry_after > 0) throw new No(429, `Too Many Requests: retry after ${retry_after}`, { retry_after });
  if (fault?.kind === "server_error") throw new No(502, "Bad Gateway");
  if (fault?.kind === "bad_markup") throw new No(400, "Bad Request: can't parse entities: Unexpected end tag");
  return fault?.kind === "lost_response";
}

function post(state: State, parameters: Json, content: Content): Json {
  const chat = chatOf(state, parameters);
  const address = addressIn(chat, parameters);
  const buttons = buttonsOf(state, parameters);
  const reply = parameters.reply_parameters as Json | undefined;
  const replied = reply && chat.messages[Number(reply.message_id) - 1];
  if (reply && !replied && !reply.allow_sending_without_reply) {
    throw new No(400, "Bad Request: message to be replied not found");
  }
  const drop = meetFault(state, content.file?.name ?? content.text, parameters.parse_mode !== undefined);
  const topic = parameters.message_thread_id;
  const message = {
    message_id: chat.messages.length + 1,
    date: state.seconds(),
    from: BOT,
    chat: chat.wire,
    ...(topic !== undefined && { message_thread_id: Number(topic), is_topic_message: true }),
    ...(!content.file && { text: content.text }),
  };
  chat.messages.push(message);
  state.shown.push({
    id: String(message.message_id),
    address,
    ...content,
    ...buttons,
    keys: buttons.rows.flat(),
    ...(replied && { replyTo: String(replied.message_id) }),
    at: state.clock.now(),
    edits: 0,
    preview: !content.file && !(parameters.link_preview_options as Json | undefined)?.is_disabled,
    silent: parameters.disable_notification === true,
  });
  if (drop) throw DROP;
  return message;
}

async function postFile(state: State, parameters: Json, field: "photo" | "document"): Promise<Json> {
  const given = parameters[field];
  if (!(given instanceof File)) throw state.malformed(`there is no ${field} in the request`);
  if (given.size === 0) throw new No(400, "Bad Request: file must be non-empty");
  if (given.size > (field === "photo" ? 10 : 50) * 2 ** 20) throw state.malformed("file is too big");
  const bytes = new Uint8Array(await given.arrayBuffer());
  const image = field === "photo";
  if (image && !IMAGE.test(Buffer.from(bytes.subarray(0, 4)).toString("hex"))) {
    throw new No(400, "Bad Request: IMAGE_PROCESS_FAILED");
  }
  // A name is read as percent-encoded, and a GIF that Telegram may look into becomes a film.
  const decoded = given.name.replace(/(%[\da-f]{2})+/gi, (run) =>
    Buffer.from(run.replaceAll("%", ""), "hex").toString(),
  );
  const name = parameters.disable_content_type_detection ? decoded : decoded.replace(/\.gif$/, "$&.mp4");
  return post(state, parameters, { text: "", entities: [], file: { name, bytes, image } });
}

function change(state: State, parameters: Json, content?: Content): Json {
  const chat = chatOf(state, parameters);
  const wire = chat.messages[Number(parameters.message_id) - 1];
  if (!wire) throw new No(400, "Bad Request: message to edit not found");
  const shown = state.shown.find(
    ({ id, address }) => id === String(wire.message_id) && Number.parseInt(address, 10) === chat.wire.id,
  );
  if (!shown) throw new No(400, "Bad Request: message can't be edited");
  if (content && shown.file) throw new No(400, "Bad Request: there is no text in the message to edit");
  const next = { ...shown, ...content, ...buttonsOf(state, parameters) };
  const face = ({ text, entities, rows }: TelegramShown) => JSON.stringify([text, entities, rows]);
  if (face(next) === face(shown)) throw new No(400, "Bad Request: message is not modified");
  const preview = content ? !(parameters.link_preview_options as Json | undefined)?.is_disabled : shown.preview;
  Object.assign(shown, next, { edits: shown.edits + 1, keys: [...next.rows.flat(), ...shown.keys], preview });
  return Object.assign(wire, content && { text: content.text });
}

function menuKey(state: State, scope: Json, language: unknown): string {
  return `${scope.type === "chat" ? `chat ${chatOf(state, scope).wire.id}` : scope.type} ${language}`;
}

/** Every method but those that receive updates. */
export function methodsOf(state: State): Record<string, (parameters: Json) => unknown> {
  return {
    getMe: () => BOT,
    sendMessage: (parameters) => post(state, parameters, textOf(state, parameters)),
    sendPhoto: (parameters) => postFile(state, parameters, "photo"),
    sendDocument: (parameters) => postFile(state, parameters, "document"),
    editMessageText: (parameters) => change(state, parameters, textOf(state, parameters)),
    editMessageReplyMarkup: (parameters) => change(state, parameters),
    sendChatAction(parameters) {
      if (parameters.action !== "typing") throw state.malformed("wrong parameter action in request");
      state.typing.push(addressIn(chatOf(state, parameters), parameters));
      return true;
    },
    answerCallbackQuery({ callback_query_id: id, text = "" }) {
      if (String(text).length > 200) throw state.malformed("MESSAGE_TOO_LONG");
      const age = state.clock.now().getTime() - (state.presses.get(String(id)) ?? -Infinity);
      state.presses.delete(String(id));
      if (age > ANSWER_MS) throw new No(400, "Bad Request: query is too old and response timeout expired");
      if (text) state.toasts.push(String(text));
      return true;
    },
    setMyCommands({ commands, scope = { type: "default" }, language_code = "" }) {
      if (!/^([a-z]{2})?$/.test(String(language_code))) throw state.malformed("invalid language code specified");
      const menu = commands as State["menus"][string];
      for (const { command, description } of menu) {
        if (!/^[a-z\d_]{1,32}$/.test(command)) throw state.malformed("BOT_COMMAND_INVALID");
        if (!description || description.length > 256) throw state.malformed("BOT_COMMAND_DESCRIPTION_INVALID");
      }
      if (menu.length > 100) throw state.malformed("BOT_COMMANDS_TOO_MUCH");
      state.menus[menuKey(state, scope as Json, language_code)] = menu;
      return true;
    },
    deleteMyCommands({ scope = { type: "default" }, language_code = "" }) {
      delete state.menus[menuKey(state, scope as Json, language_code)];
      return true;
    },
    getFile({ file_id }) {
      const bytes = state.files.get(String(file_id));
      if (!bytes) throw new No(400, "Bad Request: invalid file_id");
      if (bytes.length > 20 * 2 ** 20) throw new No(400, "Bad Request: file is too big");
      return { file_id, file_size: bytes.length, file_path: `files/${file_id}` };
    },
  };
}
