import type { Locale } from "@/lib/platform/i18n";

const en = {
  asks: (server: string): string => `${server} asks`,
  during: (tool: string): string => `While running ${tool}, this MCP server asks:`,
  openPage: (host: string): string => `Open this page on ${host} only if you trust it, and then say that you are done:`,
  replyWith: "Reply to this message with your answer, or with “decline”.",
  replyLines: (example: string): string => `Reply to this message with a line for each, such as ${example}.`,
  goesTo: "Your answer goes to that server. Never give it a password.",
  required: "required",
  byDefault: (value: string): string => `default: ${value}`,
  several: "one or more of",
  fillIn: "Fill in the form",
  confirm: "Confirm",
  done: "Done",
  yes: "Yes",
  no: "No",
  defaults: "Use the defaults",
  decline: "Decline",
  signInTitle: (server: string): string => `Sign in to ${server}`,
  signIn:
    "This MCP server no longer lets Errand in, so its tools fail. Sign in again, or give it a new token, under Settings, MCP servers.",
  openSettings: "Open its settings",
  dismiss: "Not now",
  worksAgain: "The server works again.",
  removed: "The server was removed or switched off.",
};

const zh: typeof en = {
  asks: (server) => `${server} 想问你`,
  during: (tool) => `运行 ${tool} 时，这个 MCP 服务器问：`,
  openPage: (host) => `信任 ${host} 的话，请打开下面的页面，办完后再点“已完成”：`,
  replyWith: "请引用这条消息回复你的答案；不想回答就回复“拒绝”。",
  replyLines: (example) => `请引用这条消息回复，每项写一行，例如 ${example}。`,
  goesTo: "你的回答会发给这个服务器，请不要填写密码。",
  required: "必填",
  byDefault: (value) => `默认：${value}`,
  several: "可多选",
  fillIn: "填写表单",
  confirm: "确认",
  done: "已完成",
  yes: "是",
  no: "否",
  defaults: "使用默认值",
  decline: "拒绝",
  signInTitle: (server) => `登录 ${server}`,
  signIn:
    "这个 MCP 服务器不再接受 Errand 的访问，它的工具暂时用不了。请到“设置 → MCP 服务器”重新登录，或换一个新令牌。",
  openSettings: "打开它的设置",
  dismiss: "暂时不用",
  worksAgain: "服务器已恢复正常。",
  removed: "服务器已被删除或停用。",
};

export const TEXTS: Record<Locale, typeof en> = { en, "zh-CN": zh };
