import type { Running, Shell } from "@/lib/adapters/sandbox/command";
import { FOLDER_MB, type Limit, MOST_PROCESSES, OUTPUT_MB } from "@/lib/adapters/sandbox/limits";
import type { Pins } from "@/lib/core/runs/run";
import type { Permissions } from "@/lib/core/runs/verdict";
import { pathOnHost } from "./reach";

const SYSTEMS: Partial<Record<string, string>> = { linux: "Linux", darwin: "macOS", win32: "Windows" };

/** Which shell a run has, and what that can do. */
export function shellBriefing(shell: Shell | null, pins: Pins & Permissions): string {
  const { folders } = pins;
  if (!shell) return "shell_exec does not work on this server.";
  if (shell === "host") {
    const paths = folders.map((folder) => `@${folder.name} is ${pathOnHost(pins, folder)}`).join(", ");
    const program = process.platform === "win32" ? "PowerShell" : "bash";
    return `shell_exec is ${program} on the person's own ${SYSTEMS[process.platform] ?? "Unix"} machine, with no sandbox. It starts in your folder. Touch only what the work needs.${paths && ` There, ${paths}.`}`;
  }
  const granted =
    folders.length > 0
      ? " The @ folders are at /work/@name. A writable one is writable only for a command that names it."
      : "";
  if (shell === "bubblewrap")
    return `shell_exec is bash in a Linux sandbox, with the programs installed in /usr (check with command -v; its python3 may lack packages) and no root. It sees only your folder, at /work; /tmp is emptied after each command. It has no network unless you set network, which asks the person. Commands do not share localhost: start a server and its client in one.${granted}`;
  return `shell_exec is just-bash, a simulated bash that sees only your folder, at /work. It has the usual file and text commands, and rg, awk, sed, jq, yq, sqlite3, tar and gzip; but no python, node, git, links or other programs. curl works if you set network, which asks the person. Output and changes appear only when a command ends.${granted}`;
}

function limitText(limit: Limit, seconds: number): string {
  return {
    time: `its time limit of ${seconds} s`,
    output: `printing more than ${OUTPUT_MB} MB. Send the output to a file`,
    memory: "using too much memory",
    processes: `starting more than ${MOST_PROCESSES} processes`,
    disk: `filling the disk, or its folder's ${FOLDER_MB} MB`,
  }[limit];
}

export function endingText({ code, limit, stopped }: Awaited<Running["ended"]>, seconds: number): string {
  if (stopped) return "Stopped before it ended.";
  return limit ? `Killed for ${limitText(limit, seconds)}.` : `Exit code ${code}.`;
}

export const LOST =
  "Stopped, because Errand restarted. It was not run again, and may have done part of its work: check that before you start it anew.";

export const REVOKED =
  "Stopped, because the person took away a permission or folder that it had. It may have done part of its work.";

export const HOW_TO_WAIT =
  "You are told when it ends. To wait for that, reply with no tool call. shell_output shows its output so far, and shell_stop stops it.";
