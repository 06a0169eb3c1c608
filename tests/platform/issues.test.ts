import { expect, test } from "vitest";
import { createAgent, updateAgent } from "@/lib/core/agents/agents";
import { createProvider, updateProvider } from "@/lib/core/agents/providers";
import { parseInput } from "@/lib/platform/operation";

const model = { name: "m" };

test.each([
  [createAgent, { name: " " }, /^name: /, "名称不能为空。"],
  [createAgent, { name: "a", instructions: "x".repeat(20_001) }, /^instructions: /, "指令最多 20000 个字符。"],
  [updateAgent, { id: "a", maxRunningTasks: 11 }, /^maxRunningTasks: /, "maxRunningTasks 不能超过 10。"],
  [updateAgent, { id: "a", levle: "read-only" }, /levle/, "请求含有未知的字段 levle。"],
  [updateProvider, { id: "a", apikey: "k" }, /apikey/, "请求含有未知的字段 apikey。"],
  [createProvider, { model, baseUrl: "ftp://a" }, /^baseUrl: /, expect.stringMatching(/^接口地址应以 http/)],
])("bad input %# is refused in both languages", (operation, input, en, zh) => {
  const words = { en: expect.stringMatching(en), "zh-CN": zh };
  expect(() => parseInput(operation.input, input)).toThrow(expect.objectContaining({ code: "invalid_input", words }));
});
