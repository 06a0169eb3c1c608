import type { Adapter, Button, SendOutcome, Turn } from "@/lib/adapters/channels/adapter";
import { LoginExpired, type Service } from "@/lib/adapters/channels/service";
import { Unreachable } from "@/lib/platform/errors";
import { words } from "@/lib/platform/i18n";
import type { Person } from "../people";
import { HOUR, MINUTE, SECOND, type Visit, type World } from "../world";
import { type Attempt, isLimited, KINDS, type Kind, type Phone, SERVICES, type Shown } from "./phone";

/** Short, so that some messages take several sends. A limited service's parts have the size that it declares. */
const PART_LENGTH = 160;
const PASSIVE = { ms: HOUR, sends: 4 };
export const LONGEST_WAIT_MS = 10 * MINUTE;

type Part = { text: string; buttons: Button[]; last: boolean; read?(): Promise<Uint8Array> };
type Sending = Pick<Shown, "text" | "buttons" | "last" | "key" | "visit" | "left"> & { turn: Turn };

const refused = (reason: string, cure: "time" | "person" | "message" | "login" | "nothing", waitMs?: number) =>
  ({ outcome: "refused", reason: words(reason, reason), cure, waitMs }) as const;
const UNKNOWN = { outcome: "unknown", reason: words("no answer", "no answer") } as const;

/** What a reader sees of the little Markdown that Errand and the scripts write. */
const withoutMarkup = (markdown: string) => markdown.replace(/\\(.)|\*\*|^> ?/gm, "$1");

function piecesOf(text: string, kind: Kind) {
  if (!isLimited(kind)) return [text.slice(0, PART_LENGTH), text.slice(PART_LENGTH)].filter(Boolean);
  return text.match(new RegExp(`.{1,${SERVICES[kind].size.text}}`, "gs")) ?? [];
}

/** Five chat services, and the phones of the people who use them. */
export function createChat(world: World, people: () => Person[]) {
  const { faults, random } = world;
  const downUntil: Partial<Record<Kind, number>> = {};
  /** Of the windowed service. While it has expired, nothing is sent or heard there. */
  const login = { expired: false };
  const isLoggedOut = (kind: Kind) => kind === "windowed" && login.expired;
  let serial = 0;
  const nextId = () => String(++serial);

  function phoneAt(address: string) {
    const phones = people().flatMap(({ phone, spare }) => [phone, spare]);
    const phone = phones.find((each) => each?.address === address);
    if (!phone) throw new Error(`Nobody is at ${address}`);
    return phone;
  }

  function isDown(kind: Kind) {
    if ((downUntil[kind] ?? 0) > world.elapsed) return true;
    if (!faults.strikes("chat service down")) return false;
    downUntil[kind] = world.elapsed + random.pick([20 * SECOND, 2 * MINUTE, world.long ? 90 * MINUTE : 6 * MINUTE]);
    return true;
  }

  /** Why a send or an edit is turned away. */
  function obstacle(phone: Phone) {
    if (isDown(phone.kind)) return refused("no connection", "time");
    if (phone.limitedUntil <= world.elapsed && faults.strikes("send put off"))
      phone.limitedUntil = world.elapsed + random.pick([SECOND, 10 * SECOND, 50 * SECOND, LONGEST_WAIT_MS]);
    if (phone.limitedUntil > world.elapsed) return refused("slow down", "time", phone.limitedUntil - world.elapsed);
    return phone.blocked ? refused("blocked", "person") : null;
  }

  /** Null once the message that it answers allows no more passive replies. */
  function pairOf({ context, nth }: Turn) {
    const open = context !== null && nth <= PASSIVE.sends && world.now < Number(context.split("@")[1]) + PASSIVE.ms;
    return open ? `${context} ${nth}` : undefined;
  }

  function send(phone: Phone, { turn, ...sending }: Sending): SendOutcome {
    const { kind, shown, wrote, allows } = phone;
    const { keyMs, window } = SERVICES[kind];
    const { key } = sending;
    const refusal = obstacle(phone);
    if (refusal) return refusal;
    if (kind === "windowed" && faults.strikes("login expires")) login.expired = true;
    if (isLoggedOut(kind)) return refused("the login has expired", "login");
    const spent = shown.length - wrote.shown >= (wrote.quota ?? window?.sends ?? 0);
    if (window && (world.now >= wrote.at + window.ms || spent)) return refused("not now", "message");
    const pair = kind === "passive" ? pairOf(turn) : undefined;
    // Only a passive reply has a key, so the adapter never turns a repeat into a proactive message.
    const keyless = kind === "passive" && !pair;
    if (keyless && turn.again) return { ...UNKNOWN, final: true };
    if (keyless && !allows.proactive) return refused("no proactive messages", "message");
    const unknown = { ...UNKNOWN, final: keyless };
    if (faults.strikes("send dropped unanswered")) return unknown;
    const known = shown.find((each) =>
      pair ? each.pair === pair : !keyless && each.key === key && world.now < each.at + keyMs,
    );
    if (!known && faults.strikes("send refused")) return refused("not allowed", "nothing");
    const id = known?.id ?? nextId();
    const [messageId = "", index] = key.split("-");
    const buttons = kind !== "passive" || allows.buttons ? sending.buttons : [];
    const about = { id, messageId, first: index === "0", step: world.step, at: world.now, pair };
    if (!known) shown.push({ ...sending, ...about, buttons, offered: buttons });
    if (faults.strikes("send's response lost")) return unknown;
    if (kind === "windowed" && faults.strikes("send unconfirmed"))
      return { outcome: "sent", serviceId: null, unconfirmed: true };
    return { outcome: "sent", serviceId: kind === "official" || (pair && known) ? null : id };
  }

  /** Sends, and keeps what the checks of the window need. */
  function attempt(phone: Phone, sending: Sending) {
    const { kind, shown, wrote } = phone;
    const had = shown.length;
    const before = shown.filter(({ left }) => left.step > wrote.step && left.at > wrote.at).length;
    const closesAt = wrote.at + (SERVICES[kind].window?.ms ?? Number.POSITIVE_INFINITY);
    const outcome = send(phone, sending);
    const cure = outcome.outcome === "refused" ? outcome.cure : undefined;
    const made: Attempt = { ...sending, step: world.step, at: world.now, closesAt, before, shown: shown[had], cure };
    phone.attempts.push(made);
    return outcome;
  }

  function edit(phone: Phone, serviceId: string, buttons: Button[]): SendOutcome {
    const refusal = obstacle(phone);
    if (refusal) return refusal;
    const shown = phone.shown.find(({ id }) => id === serviceId);
    if (!shown) throw new Error(`There is no message ${serviceId} to edit`);
    shown.buttons = buttons;
    return faults.strikes("send's response lost") ? UNKNOWN : { outcome: "sent", serviceId };
  }

  function adapterFor(visit: Visit, kind: Kind): Adapter<unknown, Part> {
    async function request(label: string, work: () => SendOutcome) {
      const crashes = { crashBefore: "crash before a send", crashAfter: "crash after a send" } as const;
      const outcome = await world.wait(visit, label, work, crashes);
      return world.wait(visit, `it is ${outcome.outcome}`, () => outcome);
    }
    // Events go straight to `takeEvents`, so nothing else of a service is called.
    const service: Pick<Service, "identify"> = {
      identify: () =>
        world.wait(visit, "identify", () => {
          if (isDown(kind)) throw new Unreachable("no connection", "no connection");
          if (isLoggedOut(kind)) throw new LoginExpired("the login has expired", "the login has expired");
          return { id: kind, name: kind };
        }),
    };
    return {
      kind,
      name: words(kind, kind),
      abilities: SERVICES[kind],
      service: service as Service,
      render({ text, plain, buttons, instead, files }) {
        const read = [plain ? text : withoutMarkup(text), instead].filter(Boolean).join("\n\n");
        const attached = files.map((file) => ({ text: "", read: file.read }));
        const parts = [...piecesOf(read, kind).map((piece) => ({ text: piece })), ...attached];
        return parts.map((part, at) => {
          const last = at === parts.length - 1;
          return { ...part, last, buttons: last ? buttons : [] };
        });
      },
      async send(_link, address, { read, ...part }, key, turn) {
        const left = { step: world.step, at: world.now };
        const text = read ? Buffer.from(await read()).toString() : part.text;
        return request(`send ${key} to ${address} ${JSON.stringify(text.slice(0, 700))}`, () =>
          attempt(phoneAt(address), { ...part, text, key, visit, left, turn }),
        );
      },
      ...(SERVICES[kind].edits && {
        edit: (_link, address, serviceId, { buttons }) =>
          request(`edit ${serviceId}`, () => edit(phoneAt(address), serviceId, buttons)),
      }),
    };
  }

  return {
    nextId,
    login,
    isLoggedOut,
    adaptersFor: (visit: Visit) => KINDS.map((kind) => adapterFor(visit, kind)),
  };
}

export type Chat = ReturnType<typeof createChat>;
