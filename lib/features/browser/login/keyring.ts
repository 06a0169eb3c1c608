import { siteOf } from "@/lib/adapters/browser/sending";
import type { Session } from "@/lib/adapters/browser/types";
import { lockUser } from "@/lib/core/accounts/users";
import { withdraw } from "@/lib/core/needs/needs";
import type { Keyring } from "@/lib/features/browser/keyring";
import type { Visitor } from "@/lib/features/web/renderer";
import { isSignInAddress } from "@/lib/features/web/walls";
import { later } from "@/lib/platform/clock";
import type { Login } from "@/lib/platform/db/generated/client";
import { transact } from "@/lib/platform/db/transact";
import { Refusal } from "@/lib/platform/errors";
import { wake } from "@/lib/platform/jobs/wake";
import { MINUTE } from "@/lib/platform/wall";
import { lapsedNeed, noteLapse, subjectOf } from "./needs";
import { mayUse } from "./permission";
import { partOf } from "./site";
import { allowThread, EXPIRY_JOB, findLogin, hasRunOut, isExpired, keptIn, refreshLogin } from "./store";
import { NOTES, TEXTS } from "./texts";

/** Work that a person started is about to ask them itself, so the site's need waits this long to be pushed. */
const GRACE_MS = 5 * MINUTE;

/** `state` is the site's part of the session as last seen. `opening` is the address that it was lent for, until that has been seen. */
type Loan = { id: string; state: string; opening: string | null };

/** By site, for a session, or for the visitor of a read that has none yet. */
const loans = new WeakMap<Session | Visitor, Map<string, Loan>>();

const isWatch = ({ exposed }: Visitor): boolean => exposed === undefined;

async function loginFor({ ctx, user, run }: Visitor, address: string): Promise<Login | null> {
  return run?.pins.group || !/^https?:/.test(address) ? null : findLogin(ctx, user.id, siteOf(address));
}

/** Raises the site's need. A watch is then refused, since what a visitor sees would pass for a change. */
async function lapse(visitor: Visitor, { id, site, url }: Login, walled: string | null): Promise<void> {
  const { ctx, user, run } = visitor;
  const { unattended, conversationId = null } = run?.pins ?? {};
  await transact(ctx, "background", async (tx) => {
    if (walled && !unattended) await wake(tx, EXPIRY_JOB, id, later(tx.clock, GRACE_MS));
    await lockUser(tx, user.id);
    // A sign-in since has given it another id.
    const { count } = await tx.db.login.updateMany({ where: { id }, data: { site, ...(walled && { walled }) } });
    if (count > 0)
      await noteLapse(tx, user, { site, url, stored: true }, { conversationId, push: unattended === "acting" });
    tx.live.changed(tx, user.id);
  });
  if (!isWatch(visitor)) return;
  const refusal = new Refusal("forbidden", TEXTS.en.ruleExpired(site), TEXTS["zh-CN"].ruleExpired(site));
  throw Object.assign(refusal, { login: true });
}

/** Keeps what the site has renewed. A login that opens the very page at which it met a wall is good again. */
async function renew({ ctx, user }: Visitor, login: Login, loan: Loan, session: Session, opened?: URL): Promise<void> {
  const state = partOf(await session.state(), login.site);
  const changed = JSON.stringify(state) !== loan.state;
  const mended = login.walled === opened?.href;
  loan.state = JSON.stringify(state);
  if (!changed && !mended) return;
  await transact(ctx, "background", async (tx) => {
    if (changed) await refreshLogin(tx, login, { state, keys: keptIn(tx, login)?.keys ?? [] });
    if (!mended) return;
    await tx.db.login.updateMany({ where: { id: login.id }, data: { walled: null } });
    const filter = { subject: subjectOf(login.site), kind: lapsedNeed.name };
    await withdraw(tx, user.id, filter, TEXTS[user.locale].over.works);
  });
}

/** Forgetting closes the sessions in its own process. This is for any other. */
async function closeIfForgotten({ ctx, user }: Visitor, session: Session): Promise<void> {
  const sites = [...(loans.get(session)?.keys() ?? [])];
  if (sites.length === 0) return;
  if ((await ctx.db.login.count({ where: { userId: user.id, site: { in: sites } } })) === sites.length) return;
  await session.close();
  throw new Refusal(
    "conflict",
    "The person has removed a login, so the page was closed.",
    "你移除了一个网站登录，所以页面已关闭。",
  );
}

export const keyring: Keyring = {
  async risk(visitor, url) {
    const login = await loginFor(visitor, url.href);
    if (!login || hasRunOut(visitor.ctx, login) || (await mayUse(visitor, login))) return {};
    return { does: "login", target: login.site };
  },

  async lend(visitor, url, session) {
    const { ctx, run } = visitor;
    const login = await loginFor(visitor, url.href);
    if (!login) return null;
    const kept = hasRunOut(ctx, login) ? null : keptIn(ctx, login);
    if (!kept) return lapse(visitor, login, null).then(() => null);
    await transact(ctx, "background", async (tx) => {
      const data = { usedAt: tx.clock.now(), conversationId: run?.pins.conversationId };
      await tx.db.login.updateMany({ where: { id: login.id }, data });
      if (run && !isWatch(visitor)) await allowThread(tx, login, run.threadId);
    });
    const held = loans.get(session ?? visitor) ?? new Map<string, Loan>();
    const loan = { id: login.id, state: JSON.stringify(kept.state), opening: url.href };
    const has = session !== null && held.get(login.site)?.state === loan.state;
    loans.set(session ?? visitor, held.set(login.site, loan));
    return has ? null : kept.state;
  },

  async seen(visitor, url, session, wall) {
    await closeIfForgotten(visitor, session);
    const held = loans.get(session) ?? loans.get(visitor);
    const login = await loginFor(visitor, url.href);
    const loan = login && held?.get(login.site);
    if (login && hasRunOut(visitor.ctx, login)) return NOTES.expired(login.site);
    if (login && loan?.id === login.id) {
      const opened = loan.opening === url.href || !loans.has(session) ? url : undefined;
      loan.opening = null;
      // A sign-in form that was asked for, or clicked through to, says nothing about the login.
      if (wall && opened && !isSignInAddress(url.href))
        return lapse(visitor, login, url.href).then(() => NOTES.expired(login.site));
      if (!wall) await renew(visitor, login, loan, session, opened);
    }
    const here = wall ? await loginFor(visitor, session.page().url()) : null;
    return here && !isExpired(visitor.ctx, here) && held?.get(here.site)?.id !== here.id
      ? NOTES.stored(here.site)
      : null;
  },
};
