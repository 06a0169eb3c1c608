import type { Locator } from "playwright-core";
import type { Download, Sending, Session } from "@/lib/adapters/browser/types";
import type { ToolCall } from "@/lib/core/runs/tool";
import { Refusal } from "@/lib/platform/errors";
import { findSession, keyOf, sessionOf } from "./sessions";

/** A thread's session, and what the tools remember of it from one call to the next. */
export type Desk = {
  session: Session;
  /** The address that was last opened. */
  opened: URL | null;
  /** The page as it was last read. */
  seen: { url: string; lines: string[] } | null;
  passwords: Set<string>;
  /** Since the last opening or submit. */
  typed: { label: string; text: string }[];
  /** What the last click or typing tried to send. */
  held: { ref: string; requests: Sending[] } | null;
  /** The submit that was last put to the verdict. */
  asked: { stepId: string; input: string; terms: string } | null;
  /** Files that the page has handed over, and that are not saved yet. */
  downloads: Download[];
};

const GONE =
  "No page is open. If you had one, it is gone: Errand restarted, or the page was closed after a stop or a long wait. " +
  "Its refs, what you typed and any sign-in made by typing are lost, and this call did nothing. Start again with browser_open.";

export const invalid = (why: string): Refusal => new Refusal("invalid_input", why);

function deskOf({ ctx }: ToolCall, session: Session): Desk {
  const { desks } = ctx.residents.of("browser desks", () => ({
    desks: new WeakMap<Session, Desk>(),
    async close() {},
  }));
  const empty = { opened: null, seen: null, passwords: new Set<string>(), typed: [], held: null, asked: null };
  const desk = desks.get(session) ?? { ...empty, session, downloads: [] };
  desks.set(session, desk);
  return desk;
}

/** Works at the thread's desk, which is made if there is none. */
export async function atAnyDesk<T>(call: ToolCall, work: (desk: Desk) => Promise<T>): Promise<T> {
  const session = await sessionOf(call.ctx, call.user, keyOf(call.run), {}, call.signal);
  return session.use(call.signal, () => work(deskOf(call, session)));
}

/** Works on the page that is open, or says that it is gone. */
export async function atDesk<T>(call: ToolCall, work: (desk: Desk) => Promise<T>): Promise<T> {
  const session = await findSession(call.ctx, call.run);
  const desk = session && deskOf(call, session);
  if (!desk?.opened || desk.session.page().isClosed()) throw new Refusal("not_found", GONE);
  return desk.session.use(call.signal, () => work(desk));
}

export async function elementOf({ session }: Desk, ref: string): Promise<Locator> {
  const element = session.page().locator(`aria-ref=${ref}`);
  if ((await element.count().catch(() => 0)) > 0) return element;
  throw new Refusal(
    "not_found",
    `There is no element ${ref} on the page now. Call browser_read for the present refs.`,
    "页面上已经没有这个元素了。",
  );
}
