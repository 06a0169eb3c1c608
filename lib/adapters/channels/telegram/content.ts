import { oneLine } from "@/lib/platform/text";
import type { Attachment } from "../service";
import type { TelegramLink } from "./api";
import { botIdOf } from "./credentials";
import { TEXTS } from "./texts";
import { type File, type Message, nameOf } from "./wire";

const EXTENSIONS: Record<string, string> = {
  "image/jpeg": "jpg",
  "image/png": "png",
  "image/webp": "webp",
  "image/gif": "gif",
  "audio/ogg": "ogg",
  "audio/mpeg": "mp3",
  "audio/mp4": "m4a",
  "audio/x-wav": "wav",
  "video/mp4": "mp4",
  "application/pdf": "pdf",
  "application/zip": "zip",
  "text/plain": "txt",
  "text/csv": "csv",
};

function attachment(kind: Attachment["kind"], file: File, stem: string, usual: string): Attachment {
  const name = file.file_name || stem;
  return {
    kind,
    name: /\.\w{1,10}$/.test(name) ? name : `${name}.${EXTENSIONS[file.mime_type ?? ""] ?? usual}`,
    ref: file.file_id,
    ...(file.file_size !== undefined && { size: file.file_size }),
    ...(kind === "voice" && file.duration !== undefined && { seconds: file.duration }),
  };
}

export function attachmentsOf({
  message_id: id,
  photo,
  document,
  voice,
  audio,
  video,
  video_note,
}: Message): Attachment[] {
  const largest = photo?.toSorted((a, b) => a.width - b.width).at(-1);
  const film = video ?? video_note;
  if (largest) return [attachment("image", largest, `photo-${id}`, "jpg")];
  if (voice) return [attachment("voice", voice, `voice-${id}`, "ogg")];
  if (audio) return [attachment("file", audio, `audio-${id}`, "mp3")];
  if (film) return [attachment("file", film, `video-${id}`, "mp4")];
  if (!document) return [];
  const image = /^image\/(jpeg|png|webp|gif)$/.test(document.mime_type ?? "");
  return [attachment(image ? "image" : "file", document, `file-${id}`, "bin")];
}

/** The words as typed, with the address after each link that hides one. A place or a contact is put in words. */
function wordsOf({ locale }: TelegramLink, message: Message): string {
  const { location, venue, contact } = message;
  if (contact) return `${TEXTS.contact[locale]} ${nameOf(contact)}, ${contact.phone_number}`;
  if (location) {
    const place = [venue?.title, venue?.address, location.latitude, location.longitude];
    return `${TEXTS.location[locale]} ${place.filter((part) => part !== undefined).join(", ")}`;
  }
  const text = message.text ?? message.caption ?? "";
  let written = "";
  let done = 0;
  for (const { type, offset, length, url } of message.entities ?? message.caption_entities ?? []) {
    if (type !== "text_link" || offset < done || text.slice(offset, offset + length) === url) continue;
    written += `${text.slice(done, offset + length)} (${url})`;
    done = offset + length;
  }
  return written + text.slice(done);
}

const quoted = (text: string): string => `> ${text.replaceAll("\n", "\n> ")}`;

/** What a message says to the bot, and whether it names the bot. */
export function textOf(link: TelegramLink, message: Message): { text: string; named: boolean } {
  const typed = wordsOf(link, message);
  const origin = message.forward_origin;
  if (origin) {
    // Another's words are quoted, so that they are never a command, an answer or a mention.
    const from = origin.sender_user ? nameOf(origin.sender_user) : origin.sender_user_name;
    const heading = TEXTS.forwarded(oneLine(from ?? (origin.chat ?? origin.sender_chat)?.title ?? ""))[link.locale];
    return { text: typed ? `${heading}\n${quoted(typed)}` : heading, named: false };
  }
  const handle = link.self.handle?.replace(/\W/g, "");
  // In a private chat nobody needs to name the bot, so its name within a sentence is part of what is said.
  const start = message.chat.type === "private" ? "^" : "(?<![\\w/@])";
  const bare = handle
    ? typed
        .replace(new RegExp(`^([/／][^\\s/@]+)@${handle}\\b`, "i"), "$1")
        .replace(new RegExp(`${start}@${handle}\\b[,:，：]? ?`, "gi"), "")
    : typed;
  const entities = message.entities ?? message.caption_entities ?? [];
  const linked = entities.some(({ user }) => String(user?.id) === botIdOf(link.credentials));
  const said = bare.trim().replace(/^\/start\s+/, "");
  // Of a message in another chat or topic, the quoted words are all that Telegram gives.
  const elsewhere = "external_reply" in message && message.quote ? quoted(message.quote.text) : "";
  return { text: [said, elsewhere].filter(Boolean).join("\n\n"), named: linked || bare !== typed };
}
