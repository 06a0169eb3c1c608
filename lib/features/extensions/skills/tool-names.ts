import { names } from "@/lib/core/agents/tool-lists";
import { type Words, words } from "@/lib/platform/i18n";
import { clip } from "@/lib/platform/text";
import { prefixOf, slugOf } from "../mcp/names";

export const [USE, READ, SAVE] = ["skill_use", "skill_read", "skill_save"] as const;

/** No skill takes these away. None gets round it, since a task or a worker is narrowed as its parent is. */
export const KEPT: readonly string[] = [USE, READ, "task_start", "task_delegate"];

const MOST_NAMES = 100;
const PATTERN = /^[\w.-]{1,99}\*?$/;

/** Errand's tools, and what other agents call them, in lower case and without separators. */
const CALLED: [ours: string[], theirs: string][] = [
  [["shell_exec", "python_*"], "bash shell sh exec terminal execute runshellcommand runinterminal powershell"],
  [["python_*"], "python python3 codeexecution codeinterpreter"],
  [["file_read", "file_list", "table_query"], "read readfile readmanyfiles view notebookread"],
  [["file_write", "document_write", "chart_write"], "write writefile create createfile"],
  [["file_edit"], "edit multiedit editfile replace strreplace applypatch notebookedit"],
  [["file_list"], "glob ls list listdir listdirectory"],
  [["file_search"], "grep search searchfilecontent"],
  [["web_read"], "webfetch fetch"],
  [["web_search"], "websearch googlewebsearch"],
  [["browser_*"], "browser"],
  // A run has their like anyway, or needs none.
  [[], "task agent skill todowrite todoread askuserquestion bashoutput killshell killbash exitplanmode slashcommand"],
  [[], "taskcreate taskupdate tasklist taskget taskoutput sendmessage"],
];
const OURS = new Map(CALLED.flatMap(([ours, theirs]) => theirs.split(" ").map((name) => [name, ours] as const)));

/** `mcp__github__get_issue`, or `mcp__github` for all of a server's. */
function ofServer(name: string): string | null {
  const [, server, tool = "*"] = /^mcp__(.+?)(?:__(.+))?$/.exec(name) ?? [];
  if (!server) return null;
  const own = tool.replace(/([a-z0-9])([A-Z])/g, "$1_$2").replace(/[^a-z0-9*]+/gi, "_");
  return prefixOf(slugOf(server)) + own.toLowerCase();
}

/**
 * What `allowed-tools` narrows a run to; null for no limit. Other agents take the field as an approval in advance,
 * which it never is here. `known` are the names of Errand's tools.
 */
export function readAllowed(written: string, known: string[]): { allow: string[] | null; remarks: Words[] } {
  const text = written.normalize("NFKC");
  const listed = text
    .replace(/\([^)]*\)+/g, " ")
    .split(/[\s,;、"'[\]]+/)
    .filter((name) => name !== "" && name !== "-");
  if (listed.length === 0 || listed.includes("*")) return { allow: null, remarks: [] };
  const [allow, unknown] = [new Set<string>(), new Set<string>()];
  for (const given of listed.slice(0, MOST_NAMES)) {
    const name = given.toLowerCase();
    const own = ofServer(given) ?? (name.startsWith("mcp_") || known.some((tool) => names([name], tool)) ? name : null);
    const ours = own && PATTERN.test(own) ? [own] : OURS.get(name.replace(/[_-]/g, ""));
    if (!ours) unknown.add(given);
    for (const tool of ours ?? []) allow.add(tool);
  }
  const strangers = clip([...unknown].join(", "), 200);
  const remarks = [
    strangers &&
      words(
        `allowed-tools names what Errand does not have: ${strangers}.`,
        `allowed-tools 里有 Errand 没有的工具：${strangers}。`,
      ),
    /\([^)]*[^)*:\s]/.test(text) &&
      words(
        "What allowed-tools has in parentheses is ignored: it keeps or takes away a whole tool.",
        "allowed-tools 里写在圆括号内的限定不起作用：只能整个保留或去掉一个工具。",
      ),
  ];
  return { allow: [...allow], remarks: remarks.flatMap((remark) => remark || []) };
}
