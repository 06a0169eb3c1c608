import { z } from "zod";
import type { Shell } from "@/lib/adapters/sandbox/command";
import type { Place } from "@/lib/adapters/sandbox/place";
import { sandboxOf, whyNoPrograms } from "@/lib/adapters/sandbox/probe";
import { allows } from "@/lib/core/agents/tool-lists";
import type { Pins } from "@/lib/core/runs/run";
import type { ToolCall } from "@/lib/core/runs/tool";
import type { Touch } from "@/lib/core/runs/touch";
import type { Risk } from "@/lib/core/runs/verdict";
import type { Ctx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import type { Actor } from "@/lib/platform/operation";
import { clip } from "@/lib/platform/text";
import { asOfNow, onlyReads, placeOf, worksOnHost } from "./reach";
import { traitsOf } from "./reading/read";
import { powerShellTraits, type Trait } from "./reading/traits";

export const SHELL_TOOL = "shell_exec";
const LONGEST_COMMAND = 30_000;
const TARGET_LENGTH = 500;

export type Order = { command: string; network?: boolean; background?: boolean; seconds?: number };

export const Order: z.ZodType<Order> = z.object({
  command: z
    .string()
    .min(1)
    .max(LONGEST_COMMAND)
    .refine((text) => !text.includes("\0"), "must not hold a NUL character"),
  network: z.boolean().optional().describe("It needs the network"),
  background: z.boolean().optional().describe("Go on working while it runs. Tasks only."),
  seconds: z
    .number()
    .min(1)
    .optional()
    .describe("Time limit. In a task 1800 by default and 14400 at most; elsewhere 60 and 300."),
});

/** What a command is judged for, and with that the most that it is given. */
export type Plan = { shell: Shell; place: Place; network: boolean; risk: Risk };

/** The shell that a run has here. Null if the settings insist on a bubblewrap that does not work. */
export async function shellFor(ctx: Ctx, { owner }: Actor): Promise<(pins: Pins) => Shell | null> {
  const { name } = await sandboxOf(ctx);
  return (pins) => (worksOnHost(owner, pins) && !whyNoPrograms(ctx) ? "host" : name === "none" ? null : name);
}

function mentions(command: string, name: string): boolean {
  const afters = command.split(`@${name}`).slice(1);
  return afters.some((after) => !/^[\p{L}\p{N}_.-]/u.test(after));
}

function doesOf(traits: Set<Trait>, writesGranted: boolean): Risk["does"] {
  if (traits.has("sweeps")) return "recursive_delete";
  // What a program does in a granted folder cannot be told, and may be a delete.
  if (traits.has("unclear") || (writesGranted && traits.has("opaque"))) return "unclear";
  return traits.has("deletes") ? "delete" : undefined;
}

export async function planOf(order: Order, call: ToolCall): Promise<Plan> {
  const { ctx, user, run } = call;
  const { command } = order;
  const shell = (await shellFor(ctx, user))(run.pins);
  if (!shell)
    throw new Refusal(
      "conflict",
      "There is no shell here: the settings ask for bubblewrap, which does not work.",
      "这里不能执行命令：设置要求使用 bubblewrap，但它无法运行。",
    );
  const onHost = shell === "host";
  const traits =
    onHost && process.platform === "win32"
      ? powerShellTraits(command)
      : await traitsOf(command, { ...placeOf(call), files: ctx.files, onHost });

  // The host's shell has the network whatever the call says.
  const network = onHost ? order.network === true || traits.has("network") : (order.network ?? traits.has("network"));
  if (network && shell === "bubblewrap" && !user.owner)
    throw new Refusal(
      "forbidden",
      "Only the owner's commands may use the network. Use web_read or http_request.",
      "只有所有者的命令可以联网。",
    );
  // For a rule that only observes, a program runs on a read-only folder, where otherwise it would be refused.
  const changes = [...traits].some(
    (trait) => trait !== "network" && (trait !== "opaque" || run.pins.unattended !== "observing"),
  );
  const most = placeOf(call, changes || !onlyReads(run.pins));
  const mounts = most.mounts.map((mount) => ({
    ...mount,
    writable: mount.writable && changes && mentions(command, mount.name),
  }));
  const granted = onHost ? [] : mounts.filter(({ writable }) => writable).map(({ name }) => `@${name}`);
  const does = doesOf(traits, granted.length > 0);

  const risk: Risk = {
    // A command that only looks at the host leaves no doubt behind it, and is how a doubt is settled.
    ...(onHost
      ? { host: true, contained: traits.size === 0 }
      : { contained: true, effect: most.writable || network ? "outward" : "read" }),
    path: ["", ...granted],
    reads: onHost ? [] : run.pins.folders.filter(({ name }) => mentions(command, name)).map(({ name }) => `@${name}`),
    outbound: network,
    network,
    does,
    resembles: ["file_read", changes && "file_write", does && "file_delete", network && "http_request"].filter(
      (name) => typeof name === "string",
    ),
    // "Always" is bound to this, so it is the whole command or none.
    target: command.length <= TARGET_LENGTH ? command : onHost ? clip(command, TARGET_LENGTH) : undefined,
  };
  return { shell, place: { ...most, mounts }, network, risk };
}

/** What of this machine a command can change. */
export function touchOf({ shell, place, risk }: Plan, command: string): Touch | null {
  if (shell === "host") return risk.contained ? null : { by: "host", text: command };
  const paths = place.mounts.flatMap(({ path, writable, stored }) => (writable && !stored ? path : []));
  return paths.length > 0 ? { by: "program", paths } : null;
}

/** Whether the person has since taken away something that a command was given. */
export async function isRevoked({ shell, place }: Plan, call: ToolCall): Promise<boolean> {
  const now = await asOfNow(call);
  const { pins } = now.run;
  if (!allows(pins.lists, SHELL_TOOL)) return true;
  if (shell === "host") return !worksOnHost(call.user.owner, pins);
  if (place.writable && onlyReads(pins) && !onlyReads(call.run.pins)) return true;
  const { mounts } = placeOf(now, true);
  return place.mounts.some(
    ({ name, writable }) => !mounts.some((left) => left.name === name && (left.writable || !writable)),
  );
}
