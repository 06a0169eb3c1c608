import { type Level, narrower } from "@/lib/core/agents/level";
import { allows, names, type ToolLists } from "@/lib/core/agents/tool-lists";

export type Effect = "read" | "write" | "outward";

/** Facts about one call. */
export type Risk = {
  /** A milder effect than its tool's, which these arguments have. */
  effect?: Effect;
  /** It changes only Errand's own record of the work, which even a read-only run may do. */
  bookkeeping?: boolean;
  /** The files or folders that it has its effect on, relative to the run's folder. */
  path?: string | string[];
  /** Others, which it only reads. */
  reads?: string[];
  /** It runs code that can reach only the run's folders. It is journalled as an outward call, and judged as a write. */
  contained?: boolean;
  /** It acts on this machine, outside the run's folders. */
  host?: boolean;
  /** It carries data or a secret out: a non-GET request, a form submit, a networked command. */
  outbound?: boolean;
  /** It is a program that is given the network. */
  network?: boolean;
  /** "widen" lets something else do more than it could. "unclear" may be a recursive delete, for all that code can tell. */
  does?: "delete" | "recursive_delete" | "unclear" | "payment" | "message" | "widen" | "login";
  /** Other tools whose work it does, so that a list which names one of them holds for it too. */
  uses?: string[];
  /** The same for ask lists only: an allow list that names this tool means all that it can do. */
  resembles?: string[];
  /** What it acts on, such as a method and an address. A standing approval is bound to this. */
  target?: string;
};

/** A granted folder. */
export type Folder = {
  name: string;
  path: string;
  /** "none" is one that was revoked since the run began. */
  access: "none" | "read" | "write";
  /** It is its conversation's own. */
  working?: boolean;
  /** Its path is one of the storage port, not of this machine, so any user may have it. */
  stored?: boolean;
};

export type Permissions = { level: Level; lists: ToolLists[]; folders: Folder[] };

/** Who calls, and with what behind them. */
export type Standing = Permissions & {
  owner: boolean;
  unattended?: "acting" | "observing";
  /** Text from outside is in what the model sees. */
  exposed: boolean;
  /** The standing approvals of the rule that it runs for. */
  always: { name: string; target: string }[];
};

export type Action = Omit<Risk, "effect" | "path" | "reads"> & {
  tool: string;
  effect: Effect;
  /** A run cannot end without this tool, so no list applies to it. */
  essential?: boolean;
  /** The granted folder that it touches, by name. */
  folder?: string;
  /** It may repeat a call whose outcome no person has vouched for. */
  repeats?: boolean;
  /** The server that this one was restored from may have made it. */
  restored?: boolean;
};

export const ASKS = [
  ...["listed", "recursive_delete", "unclear", "payment", "message", "widen", "login", "repeat", "restored"],
  ...["host", "network", "outward", "exposed", "read_only"],
] as const;
export type Ask = (typeof ASKS)[number];
export type Refuse = "not_allowed" | "not_owner" | "folder_read_only" | "folder_revoked" | "observing";

/** `standable`: "Always, for this rule" may be offered. */
export type Verdict =
  | { ruling: "allow"; reason: "within_level" | "always" }
  | { ruling: "ask"; reason: Ask; standable: boolean }
  | { ruling: "refuse"; reason: Refuse };

const ACCESS = ["none", "read", "write"] as const;

/** The narrower, in every part, of what a run began with and what holds now. */
export function narrowed(began: Permissions, now: Permissions): Permissions {
  const folders = began.folders.map((folder): Folder => {
    const { access = "none" } =
      now.folders.find(({ name, path }) => name === folder.name && path === folder.path) ?? {};
    return ACCESS.indexOf(access) < ACCESS.indexOf(folder.access) ? { ...folder, access } : folder;
  });
  return { level: narrower(began.level, now.level), lists: [...began.lists, ...now.lists], folders };
}

const listed = ({ essential, tool, uses = [] }: Action): string[] => (essential ? [] : [tool, ...uses]);

function whyRefuse({ lists, owner, folders }: Standing, action: Action): Refuse | null {
  if (listed(action).some((tool) => !allows(lists, tool))) return "not_allowed";
  const { access = "none", stored } = folders.find(({ name }) => name === action.folder) ?? {};
  if ((action.host || (action.folder !== undefined && !stored)) && !owner) return "not_owner";
  if (action.folder === undefined) return null;
  if (access === "none") return "folder_revoked";
  return access === "read" && action.effect !== "read" ? "folder_read_only" : null;
}

function whyAsk({ lists, level, unattended, exposed }: Standing, action: Action): Ask | null {
  const { does, outbound, resembles = [] } = action;
  const effect = action.contained && action.effect === "outward" ? "write" : action.effect;
  const full = level === "full" && !unattended;
  if ([...listed(action), ...resembles].some((tool) => lists.some(({ ask }) => names(ask, tool)))) return "listed";
  if (action.repeats) return "repeat";
  if (action.restored) return "restored";
  if (does && does !== "delete") return does;
  if (action.host && !full) return "host";
  if ((effect === "outward" || outbound) && !full) return action.network ? "network" : "outward";
  if (outbound && exposed) return "exposed";
  if (effect !== "write" || action.bookkeeping) return null;
  return unattended === "observing" || (level === "read-only" && action.folder === undefined) ? "read_only" : null;
}

/** The one decision on whether a tool call may run, for every call on every path. */
export function decideVerdict(standing: Standing, action: Action): Verdict {
  const refusal = whyRefuse(standing, action);
  if (refusal) return { ruling: "refuse", reason: refusal };
  const reason = whyAsk(standing, action);
  if (!reason) return { ruling: "allow", reason: "within_level" };
  if (standing.unattended === "observing") return { ruling: "refuse", reason: "observing" };

  const standable =
    standing.unattended === "acting" &&
    standing.level !== "read-only" &&
    action.target !== undefined &&
    (action.does === undefined || action.does === "message" || action.does === "login") &&
    reason !== "listed" &&
    reason !== "repeat" &&
    reason !== "restored";
  const stands = standing.always.some(({ name, target }) => name === action.tool && target === action.target);
  return standable && stands ? { ruling: "allow", reason: "always" } : { ruling: "ask", reason, standable };
}

/** A call that touches several places is judged for each, and the strictest verdict holds. */
export function strictest(verdicts: Verdict[]): Verdict {
  const rank = (verdict: Verdict): number =>
    verdict.ruling === "ask"
      ? 3 - Number(verdict.standable)
      : verdict.ruling === "refuse"
        ? 4
        : Number(verdict.reason === "always");
  return verdicts.reduce((worst, each) => (rank(each) > rank(worst) ? each : worst));
}
