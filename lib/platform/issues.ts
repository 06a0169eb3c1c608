import type { z } from "zod";
import { type Words, words } from "./i18n";

type Issue = z.core.$ZodIssue;

const MOST_ISSUES = 5;

/** The fields that people type into forms. Any other keeps its name in the API. */
const FIELDS = new Map(
  Object.entries({
    name: "名称",
    password: "密码",
    instructions: "指令",
    content: "内容",
    text: "内容",
    baseUrl: "接口地址",
    apiKey: "API 密钥",
    timezone: "时区",
    budgetUsd: "预算",
    value: "值",
    hosts: "域名",
    path: "路径",
  }),
);

function chineseFault(issue: Issue): string {
  if (issue.code === "too_small" && issue.origin === "string") {
    return issue.minimum === 1 ? "不能为空" : `至少需要 ${issue.minimum} 个字符`;
  }
  if (issue.code === "too_small") return `${issue.inclusive ? "不能小于" : "必须大于"} ${issue.minimum}`;
  if (issue.code === "too_big" && issue.origin === "string") return `最多 ${issue.maximum} 个字符`;
  if (issue.code === "too_big") return `不能超过 ${issue.maximum}`;
  if (issue.code === "unrecognized_keys") return `含有未知的字段 ${issue.keys.join("、")}`;
  if (issue.code === "invalid_value") return `只能是 ${issue.values.join("、")} 之一`;
  if (issue.code === "custom" && typeof issue.params?.zh === "string") return issue.params.zh;
  return "没有填写，或格式不正确";
}

function chinese(issue: Issue): string {
  const path = issue.path.join(".");
  return `${FIELDS.get(String(issue.path.findLast((key) => typeof key === "string"))) ?? (path ? `${path} ` : "请求")}${chineseFault(issue)}`;
}

/** Names the fields at fault. A check gives its own Chinese as `params.zh`; zod's reads like a stack trace. */
export function describeIssues(issues: Issue[]): Words {
  const first = issues.slice(0, MOST_ISSUES);
  const english = first.map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));
  return words(english.join("; "), `${first.map(chinese).join("；")}。`);
}
