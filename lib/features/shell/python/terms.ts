import { sandboxOf } from "@/lib/adapters/sandbox/probe";
import type { Pins } from "@/lib/core/runs/run";
import type { ToolCall } from "@/lib/core/runs/tool";
import { foldersOf } from "@/lib/core/runs/using";
import type { Risk } from "@/lib/core/runs/verdict";
import { Refusal } from "@/lib/platform/errors";
import type { Words } from "@/lib/platform/i18n";
import { clip, oneLine } from "@/lib/platform/text";
import { placeOf, worksOnHost } from "../reach";
import { SWEEP_IN_CODE } from "../reading/traits";
import type { Terms } from "./interpreter";

export const INSTEAD = "Use table_query or shell_exec instead.";

export function whyNotOnHost(pins: Pick<Pins, "unattended" | "group" | "using">, noSandbox: Words): string {
  const scripted = foldersOf(pins.using).length > 0 && "a run with a skill's scripts";
  const barred = pins.unattended ? "a rule" : pins.group ? "a group chat" : scripted;
  const needs = barred ? `${barred} cannot use it` : "it needs the full level, which only the owner can grant";
  return `Python has no sandbox here, so ${needs}. ${noSandbox.en} ${INSTEAD}`;
}

/**
 * What Python may reach for this call. Nobody can tell from code what it will delete, so the person's own folders are
 * never writable in the sandbox.
 */
export async function termsOf(call: ToolCall): Promise<Terms> {
  const { ctx, user, run } = call;
  const place = placeOf(call);
  const sandbox = await sandboxOf(ctx);
  if (sandbox.name === "bubblewrap")
    return {
      where: "bubblewrap",
      place: { ...place, mounts: place.mounts.map((each) => ({ ...each, writable: false })) },
    };
  if (worksOnHost(user.owner, run.pins)) return { where: "host", place };
  throw new Refusal("forbidden", whyNotOnHost(run.pins, sandbox.why));
}

// These find what an honest model writes. They are no barrier: the sandbox is.
const DELETES_FILE = /\bos\.remove\b|\bunlink\b/;
const REACHES_OUT =
  /\b(socket|requests|httpx|aiohttp|urllib3?|http\.client|smtplib|ftplib|paramiko|boto3|subprocess|os\.(system|popen))\b|\bhttps?:\/\//;

export function riskOf(code: string, { where, place }: Terms): Risk {
  if (!place.writable) return { effect: "read", resembles: ["file_read"] };
  const does = SWEEP_IN_CODE.test(code) ? "recursive_delete" : DELETES_FILE.test(code) ? "delete" : undefined;
  const deleting: Risk = does ? { does, uses: ["file_delete"] } : {};
  const outbound = where === "host" && REACHES_OUT.test(code);
  const resembles = ["file_read", "file_write", ...(outbound ? ["http_request"] : [])];
  if (where === "bubblewrap") return { ...deleting, resembles, contained: true };
  return { ...deleting, resembles, host: true, outbound, target: clip(oneLine(code), 200) };
}
