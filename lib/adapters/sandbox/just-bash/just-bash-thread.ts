import { AsyncResource } from "node:async_hooks";
import { Bash, type SecureFetch } from "just-bash";
import { type Ask, serveParent } from "@/lib/platform/apart";
import { OUTPUT_MB } from "../limits";
import { WORK } from "../place";
import { treeFs } from "./fs";
import { type Request, type Result, Work } from "./letters";
import { changesIn, workFolder } from "./tree";

/** The server holds it to its time, so counts that would stop honest work on a large file are raised. */
const MANY = 10_000_000;
const LIMITS = {
  maxOutputSize: OUTPUT_MB * 2 ** 20,
  maxExecutionTimeMs: 24 * 3_600_000,
  maxCommandCount: MANY,
  maxLoopIterations: MANY,
  maxAwkIterations: MANY,
  maxSedIterations: MANY,
  maxJqIterations: MANY,
};

function fetchThrough(ask: Ask): SecureFetch {
  return (url, { method = "GET", headers, body, followRedirects: follow = true } = {}) => {
    const pairs = headers instanceof Headers ? [...headers] : Object.entries(headers ?? {});
    return ask({ do: "fetch", url, method, headers: pairs, body, follow } satisfies Request) as ReturnType<SecureFetch>;
  };
}

serveParent(async (input, askParent): Promise<Result> => {
  // just-bash shuts `process` away from whatever a script's work calls, which would include this.
  const ask = AsyncResource.bind(askParent);
  const work = Work.parse(input);
  const folder = workFolder(work);
  const bash = new Bash({
    fs: treeFs(folder, ask, work.skills),
    cwd: WORK,
    env: { HOME: "/tmp", USER: "errand", LANG: "C.UTF-8" },
    executionLimits: LIMITS,
    fetch: work.network ? fetchThrough(ask) : undefined,
  });
  const { exitCode, stdout, stderr } = await bash.exec(work.text, { rawScript: true }).catch((error: Error) => {
    // A redirection that fails is thrown, and ends the script.
    return { exitCode: 1, stdout: "", stderr: `bash: ${error.message}\n` };
  });
  return { code: exitCode, output: Buffer.from(stdout + stderr), changes: await changesIn(folder, ask) };
});
