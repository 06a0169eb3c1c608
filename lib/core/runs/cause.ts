import { homedir, tmpdir } from "node:os";
import { z } from "zod";
import { withoutLinkSecrets } from "@/lib/core/accounts/links";
import { isRefusal, isStoreFailure, type RefusalCode } from "@/lib/platform/errors";
import { type Words, words } from "@/lib/platform/i18n";
import { clip, oneLine } from "@/lib/platform/text";

// Why a step failed, for the person. The words may be a tool's, a site's or another server's, so none is trusted.

const CAUSE_LENGTH = 300;
const KEPT_LENGTH = 2_000;
const HIDDEN = "…";

const Cause = z.object({ en: z.string(), "zh-CN": z.string(), withheld: z.boolean().optional() });

/** `withheld` says that a hook kept the step's result from the model, and the words then say why. */
export type Cause = z.infer<typeof Cause>;

export const storedCause = ({ cause }: { cause: unknown }): Cause | null => Cause.nullable().parse(cause);

const UNEXPECTED = words(
  "The tool failed unexpectedly. The server's log has the cause.",
  "工具意外出错，原因记录在服务器日志里。",
);

/** Many refusals are worded only for a model, in English. Their kind can still be told in Chinese. */
const KINDS: Record<RefusalCode, string> = {
  invalid_input: "这次调用无法执行",
  unauthorized: "没有通过身份验证",
  forbidden: "不允许这样做",
  not_found: "没有找到",
  conflict: "与当前状态冲突",
  too_large: "超过了大小上限",
  rate_limited: "请求太频繁",
  store_failed: "文件存储出错",
  disk_full: "磁盘已满",
};

export function causeOf(error: unknown): Words {
  if (!isRefusal(error) && !isStoreFailure(error)) return UNEXPECTED;
  const { en, "zh-CN": zh } = error.words;
  const chinese = zh === en && isRefusal(error) ? `${KINDS[error.code]}：${en}` : zh;
  return words(clip(en, KEPT_LENGTH), clip(chinese, KEPT_LENGTH));
}

/** With another program's own words on it. */
export function withQuote(cause: Words, quote: string): Words {
  const said = clip(quote, KEPT_LENGTH);
  return words(`${cause.en} ${said}`, `${cause["zh-CN"]} ${said}`);
}

const STACK = [
  /\s+at (?:(?:async|new) )?(?:\S+ (?:\[as \w+\] )?\([^()\n]*(?::\d+|<anonymous>|native|index \d+)\)|\S+:\d+:\d+)/g,
  /Traceback \(most recent call last\):|\s*File "[^"\n]*", line \d+[^\n]*(?:\n {4}[^\n]*)*/g,
];

const SECRETS = [
  /(?<=:\/\/)[^\s/@]+(?=@)/g,
  /(?<=:\/\/[^\s?#]{1,500}[?#])[^\s"'<>)，。）]+/g,
  /(?<=\b(?:Bearer|Basic) )(?=[\w.~+/-]*[\d=])[\w.~+/=-]{8,}/g,
  /(?<=(?:key|token|secret|password|passwd|cookie|signature)["']?(?: ?= ?["']?|: ?["']))[^\s"',;&]+/gi,
  /(?<=(?:key|token|secret|password|passwd|cookie|signature): )(?=[!-~]*\d)[!-~]{6,}/gi,
  /\b(?:(?:sk|pk|rk|xox[a-z]|glpat)-|gh[a-z]_|github_pat_|[sr]k_|AKIA|AIza|eyJ)[\w.*-]{8,}/g,
  /(?<![\w+-])(?=[\w+-]*\d)(?=[\w+-]*[a-z\d]{16})[\w+-]{32,}=*/gi,
];

/** The folders of an absolute path. Its last name stays, since that says which file was meant. */
const FOLDERS =
  /(?:file:\/\/|(?<![\w.:/…~@\p{Script=Latin}-]))(?:(?:\/[^\s/"'<>]+)+(?=\/[^\s/])|[a-z]:(?:\\+[^\s\\"'<>]+)*(?=\\))/giu;

/** Without stacks, the server's folders, and whatever has the shape or the place of a secret. */
export function scrubbed(text: string, dataDir: string): string {
  // By name first, since a pattern cannot tell where a path with spaces ends.
  const roots = [dataDir, process.cwd(), homedir(), tmpdir()].filter((root) => /[\\/].+[\\/]/.test(root));
  let safe = withoutLinkSecrets(text);
  for (const pattern of STACK) safe = safe.replace(pattern, "");
  for (const root of roots) safe = safe.replaceAll(root, "/server");
  for (const pattern of [FOLDERS, ...SECRETS]) safe = safe.replace(pattern, HIDDEN);
  return safe.trim();
}

/** One short line. */
export function shownCause(text: string, dataDir: string): string {
  return clip(oneLine(scrubbed(text.replace(/<\/?(?:untrusted|errand)>/g, ""), dataDir)), CAUSE_LENGTH);
}
