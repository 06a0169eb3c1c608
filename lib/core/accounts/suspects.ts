// Tokens and signed webhooks are limited by their failures alone, since a stranger may share their address.
import type { Ctx } from "@/lib/platform/ctx";
import { words } from "@/lib/platform/i18n";
import { type Counter, createCounter, type Limit } from "@/lib/platform/rate";
import { digest } from "./hashes";
import { countWrong, requireGuessesLeft } from "./throttle";
import { type Bearer, bearerOfToken, isAdminToken } from "./tokens";

const WRONG_TOKENS: Limit = {
  name: "wrong-tokens",
  most: 30,
  minutes: 5,
  what: words("wrong tokens from one address", "同一地址发来的错误令牌"),
};
const GUESSES: Limit = {
  ...WRONG_TOKENS,
  name: "guessed-tokens",
  what: words("different wrong tokens from one address", "同一地址试过的不同令牌"),
};
const MOST_TRIED = 10_000;
const LIST_MS = 1_000;

/** Such an admin token may be a word that someone chose, and so be found by guessing. No issued token is this short. */
const isShort = (token: string): boolean => token.length < 20;

const close = async (): Promise<void> => {};

/** This process's count of failures. */
export function failuresOf(ctx: Ctx, limit: Limit): Counter {
  return ctx.residents.of(`failures:${limit.name}`, () => ({ ...createCounter(limit), close }));
}

/** Whether `value` is among what `load` lists. However many ask, that is one query a second. */
export async function isListed(ctx: Ctx, name: string, value: string, load: () => Promise<string[]>): Promise<boolean> {
  const kept = ctx.residents.of(`list:${name}`, () => ({ until: 0, list: Promise.resolve(new Set<string>()), close }));
  if (ctx.clock.awakeMs() >= kept.until) {
    kept.until = ctx.clock.awakeMs() + LIST_MS;
    kept.list = load().then((values) => new Set(values));
  }
  return (await kept.list).has(value);
}

function isIssued(ctx: Ctx, token: string): Promise<boolean> {
  const hashes = async (): Promise<string[]> =>
    (await ctx.db.apiToken.findMany({ select: { hash: true } })).map(({ hash }) => hash);
  return isListed(ctx, "tokens", digest(token), hashes);
}

/**
 * Refuses an address that has made too many guesses at a short admin token, also when it is right: to let that through
 * would tell a guesser which guess was. A wrong token counts once, so a script with a stale one shuts nobody out.
 */
async function admitGuess(ctx: Ctx, token: string, peer: string | null): Promise<void> {
  const guesses = failuresOf(ctx, GUESSES);
  const refusal = guesses.check(peer, ctx.clock.now());
  if (refusal) throw refusal;
  const { tried } = ctx.residents.of("guessed-tokens", () => ({ tried: new Set<string>(), close }));
  if (isAdminToken(ctx, token) || tried.has(digest(token))) return requireGuessesLeft(ctx, GUESSES, peer);
  if (tried.size >= MOST_TRIED) tried.clear();
  // Counted before anything is awaited, so that parallel ones cannot overshoot.
  tried.add(digest(token));
  guesses.add(peer, ctx.clock.now());
  await countWrong(ctx, GUESSES, peer);
}

/** Whose token this is, or null. Refuses a wrong one from an address that has sent too many. */
export async function admitBearer(ctx: Ctx, token: string, peer: string | null): Promise<Bearer | null> {
  const { adminToken } = ctx.config;
  if (adminToken && isShort(adminToken) && isShort(token)) await admitGuess(ctx, token, peer);
  const failures = failuresOf(ctx, WRONG_TOKENS);
  const refusal = failures.check(peer, ctx.clock.now());
  if (refusal && !isAdminToken(ctx, token) && !(await isIssued(ctx, token))) throw refusal;
  const bearer = await bearerOfToken(ctx, token);
  if (bearer) return bearer;
  const over = failures.add(peer, ctx.clock.now());
  if (over) throw over;
  return null;
}
