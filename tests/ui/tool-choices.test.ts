import { expect, test } from "vitest";
import { CHOICES, choiceOf, patternAgainst, withChoice } from "@/app/(main)/settings/agents/tool-choices";
import { allows, names } from "@/lib/core/agents/tool-lists";

const TOOLS = ["file_read", "file_write", "web_read"];
const LISTS = [[], ["*"], ["file_*"], ["web_read"], ["file_*", "web_read"], ["file_*", "file_read"], TOOLS];
const wildcards = (list) => (list ?? []).filter((pattern) => pattern.endsWith("*"));

test("a choice changes that tool alone, as the engine reads it, and keeps every pattern", () => {
  for (const lists of [null, ...LISTS].flatMap((allow) => LISTS.map((ask) => ({ allow, ask })))) {
    for (const tool of TOOLS) {
      for (const choice of CHOICES.filter((each) => !patternAgainst(lists, tool, each))) {
        const after = withChoice(lists, TOOLS, tool, choice);
        expect(
          TOOLS.map((name) => (allows([after], name) ? (names(after.ask, name) ? "ask" : "allow") : "off")),
        ).toEqual(TOOLS.map((name) => (name === tool ? choice : choiceOf(lists, name))));
        expect([after.allow, after.ask].map(wildcards)).toEqual([lists.allow, lists.ask].map(wildcards));
      }
    }
  }
});

test("turning the last tool back on lifts the limit, so that later tools are allowed", () => {
  const off = withChoice({ allow: null, ask: [] }, TOOLS, "web_read", "off");
  expect(off).toEqual({ allow: ["file_read", "file_write"], ask: [] });
  expect(withChoice(off, TOOLS, "web_read", "allow")).toEqual({ allow: null, ask: [] });
});

test("an MCP server's pattern is one entry, which can be set and unset", () => {
  const tools = [...TOOLS, "mcp_crm_*"];
  const off = withChoice({ allow: null, ask: [] }, tools, "web_read", "off");
  expect(allows([off], "mcp_crm_find")).toBe(true);
  expect(patternAgainst(off, "mcp_crm_*", "off")).toBeUndefined();
  const asks = withChoice(off, tools, "mcp_crm_*", "ask");
  expect([asks.ask, withChoice(asks, tools, "mcp_crm_*", "ask").ask]).toEqual([["mcp_crm_*"], ["mcp_crm_*"]]);
  expect(withChoice(asks, tools, "mcp_crm_*", "off")).toEqual({ allow: ["file_read", "file_write"], ask: [] });
});
