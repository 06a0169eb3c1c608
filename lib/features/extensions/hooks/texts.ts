import type { Locale } from "@/lib/platform/i18n";

const en = {
  slow: (seconds: number): string => `It gave no answer in ${seconds} ${seconds === 1 ? "second" : "seconds"}.`,
  cut: "It was cut off before it answered, and was not called again.",
  restored: "Errand was restored from a backup, and the original server may have called it.",
  exited: (code: number): string => `It exited with code ${code}.`,
  notFound: "It exited with code 127: the command was not found.",
  killed: "It was killed for using too much memory, disk or too many processes.",
  tooLong: (kb: number): string => `Its reply was longer than the limit of ${kb} KB.`,
  status: (status: number): string => `It answered with HTTP ${status}.`,
  redirected: (status: number): string => `It answered with a redirect (HTTP ${status}), which is not followed.`,
  unreachable: (code?: string): string => `It could not be reached${code ? ` (${code})` : ""}.`,
  notJson: "Its reply was neither empty nor a JSON object.",
  unknownField: (name: string): string => `Its reply has the field "${name}". Only "block" and "note" are known.`,
  notText: (name: string): string => `In its reply, "${name}" must be a string.`,
  noSecret: "Its signing secret cannot be read. Make a new one.",
};

export const TEXTS: Record<Locale, typeof en> = {
  en,
  "zh-CN": {
    slow: (seconds) => `它在 ${seconds} 秒内没有答复。`,
    cut: "它还没答复就被中断了，之后没有再调用。",
    restored: "Errand 从备份恢复过，原来的服务器可能已经调用过它。",
    exited: (code) => `命令的退出码是 ${code}。`,
    notFound: "命令的退出码是 127：找不到这个命令。",
    killed: "它占用的内存、磁盘或进程太多，已被终止。",
    tooLong: (kb) => `它的答复超过了 ${kb} KB 的上限。`,
    status: (status) => `它返回了 HTTP ${status}。`,
    redirected: (status) => `它返回了重定向（HTTP ${status}），Errand 不会跟随。`,
    unreachable: (code) => `连接不上它${code ? `（${code}）` : ""}。`,
    notJson: "它的答复既不是空的，也不是 JSON 对象。",
    unknownField: (name) => `它的答复里有“${name}”字段，但只支持“block”和“note”。`,
    notText: (name) => `答复里的“${name}”必须是字符串。`,
    noSecret: "它的签名密钥无法读取，请重新生成一个。",
  },
};
