import type { Locale } from "@/lib/platform/i18n";

const en = {
  undelivered: (reason: string): string => `This message may not have reached you (${reason})`,
  resend: "Send again",
  dismiss: "Dismiss",
  interrupted: "the server stopped while sending",
  need_closed: "it was settled before it was sent",
  paused: "background work is paused",
};

export const TEXTS: Record<Locale, typeof en> = {
  en,
  "zh-CN": {
    undelivered: (reason) => `这条消息可能没有送达（${reason}）`,
    resend: "重新发送",
    dismiss: "忽略",
    interrupted: "发送时服务中断",
    need_closed: "发出前已经处理完了",
    paused: "后台工作已暂停",
  },
};
