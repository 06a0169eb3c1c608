import { prices } from "./article";
import { find, named, type Tag, textOf, without } from "./tree";

export type Wall = "login" | "captcha" | "script";

/** Each in English and Chinese, without a full stop. */
export const WALLS: Record<Wall, [string, string]> = {
  login: ["This page is behind a login wall", "这个页面需要登录"],
  captcha: ["This page shows a captcha or bot check", "这个页面要求人机验证"],
  script: ["This page shows nothing without JavaScript", "这个页面不运行 JavaScript 就没有内容"],
};

/** A page that says more than this has content, whatever else it shows. */
const SHORT = 600;
const SIGN_IN = /\b(log|sign)[ -]?(in|on)\b|登录|登入|登錄|ログイン/i;
const GATE =
  /\b(log|sign) ?in (to|is) (continue|view|read|see|access|required)|must be (logged|signed) in|subscribe to (continue|read)|请先?登录后|请先登录|登录后(即可|可以?|才能)?(查看|继续|阅读|访问)|扫码登录/i;
const CHALLENGE =
  /^just a moment|attention required|(verify|verifying|confirm|prove) (that )?you('re| are) (a )?human|are you a (robot|human)|not a robot|checking your browser|unusual traffic|complete the (captcha|security check)|人机验证|安全验证|滑块|滑动验证|完成验证|环境异常/i;
const NEEDS_SCRIPT =
  /(enable|requires?|turn on) javascript|javascript (is )?(required|disabled)|[启开][用启] ?javascript|^(loading|加载中|正在加载)[.… ]*$/i;
const WORDING = { login: [SIGN_IN, GATE], captcha: [CHALLENGE], script: [NEEDS_SCRIPT] };
const SIGN_IN_HOST = /^(login|signin|passport|sso|auth)\.[^.]+\./;
const SIGN_IN_PATH = /\/((wp-|service)?log[-_]?(in|on)|sign[-_]?in|sso|authorize)(\.\w+)?([/;]|$)/i;

const isPassword = (tag: Tag): boolean => tag.attributes.type?.toLowerCase() === "password";

function headlineOf(content: Tag, title: string): string {
  return `${title} ${textOf(find(content, named("h1", "h2")))}`;
}

/** What stands between the reader and a page's content, if anything does. */
export function wallOf(root: Tag, content: Tag, title: string): Wall | null {
  const text = textOf(content);
  if (text.length > SHORT || textOf(find(content, named("table"))).match(/\d/)) return null;
  const headline = headlineOf(content, title);
  if (CHALLENGE.test(headline) || (text.length < SHORT / 3 && CHALLENGE.test(text))) return "captcha";
  if (find(root, isPassword) && (SIGN_IN.test(headline) || !textOf(without(content, named("form"))))) return "login";
  if (GATE.test(text) && (text.length < SHORT / 6 || SIGN_IN.test(headline))) return "login";
  if (!text && find(root, (tag) => /captcha|cf-turnstile/.test(tag.attributes.class ?? ""))) return "captcha";
  const shell = !text || (text.length < SHORT / 3 && NEEDS_SCRIPT.test(text));
  return shell && find(root, named("script")) ? "script" : null;
}

/** The page shows something, and says that there is more for those who sign in. */
export function isPartlyGated(content: Tag): boolean {
  return GATE.test(textOf(content));
}

/** Whether a page that looks like a wall is one, though `part` has text: that part or the headline says so, and no price shows. */
export function confirmsWall(wall: Wall, content: Tag, title: string, part: Tag): boolean {
  const selected = textOf(part);
  if (prices(selected) > 0) return false;
  const texts = [headlineOf(content, title), selected];
  return Boolean(find(part, isPassword)) || texts.some((text) => WORDING[wall].some((wording) => wording.test(text)));
}

/** The wall behind a stand-in for a value: "Sign in to see the price", "Loading…", "¥{{price}}" or a lone "¥". */
export function standInWall(part: Tag): Wall | null {
  const text = textOf(part);
  if (text.length >= SHORT / 6) return null;
  const rest = text.replace(/\{\{.*?\}\}|[\p{Sc}元]/gu, "").trim();
  if (/\p{Nd}/u.test(rest)) return null;
  if (GATE.test(rest)) return "login";
  return NEEDS_SCRIPT.test(rest) || (rest !== text && !/\p{L}/u.test(rest)) ? "script" : null;
}

/** A sign-in page of any length. */
export function asksForPassword(root: Tag, title: string): boolean {
  return SIGN_IN.test(title) && Boolean(find(root, isPassword));
}

export function isSignInAddress(address: string): boolean {
  const { hostname, pathname } = new URL(address);
  return SIGN_IN_HOST.test(hostname) || SIGN_IN_PATH.test(pathname);
}
