import { runApart } from "@/lib/platform/apart";
import { isRefusal, messageOf, Refusal } from "@/lib/platform/errors";
import { mountedFiles } from "@/lib/platform/files/mounted";
import { inside, quoted } from "@/lib/platform/files/paths";
import type { Fetch } from "@/lib/platform/http/port";
import type { Command, Host, Running } from "../command";
import { JUST_BASH, type Limit } from "../limits";
import type { Output } from "../output";
import { type Place, presentMounts, SKILLS, storedAt } from "../place";
import { type Change, Request, Result, type Work } from "./letters";

// The server's side of just-bash. The child has no files and no network but what it asks for here.

const LARGEST = JUST_BASH.fileMb * 2 ** 20;
const KILLED = 137;

const tooLarge = (what: string): Refusal =>
  new Refusal("too_large", `${what} is over this shell's limit of ${JUST_BASH.fileMb} MB.`);

async function fetched(
  fetch: Fetch,
  request: Extract<Request, { do: "fetch" }>,
  signal: AbortSignal,
): Promise<unknown> {
  const { url, method, headers, body, follow } = request;
  const init = { method, headers, body: body as BodyInit | undefined, signal };
  const response = await fetch(url, { ...init, redirect: follow ? "follow" : "manual" });
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > LARGEST) throw tooLarge("The reply");
    chunks.push(chunk);
  }
  const { status, statusText } = response;
  const replied = { headers: Object.fromEntries(response.headers), body: Buffer.concat(chunks) };
  return { status, statusText, ...replied, url: response.url || url };
}

function mayChange({ writable, mounts }: Place, path: string): boolean {
  const [top, ...below] = inside("", path).split("/");
  const mount = mounts.find(({ name }) => top === `@${name}`);
  return mount ? mount.writable && below.length > 0 : writable && top !== "";
}

/** Runs a command to its end. Its changes are saved only then, so one that is stopped or killed has changed no file. */
export async function runJustBash(ctx: Host, command: Command, output: Output, signal: AbortSignal): Running["ended"] {
  const { text, timeMs, network } = command;
  const { folder, writable, skills = [] } = command.place;
  const mounts = await presentMounts(ctx, command.place.mounts);
  const files = mountedFiles(
    ctx.files,
    mounts.map(({ name, path, stored }) => ({ at: `${folder}/@${name}`, folder: path, stored })),
  );
  const say = (line: string): void => output.add(Buffer.from(`${line}\n`));
  const over = new AbortController();

  async function listSkill(skill: { name: string; folder: string }): Promise<unknown[]> {
    return (await files.list(skill.folder)).map((file) => ({ ...file, path: `${skill.name}/${file.path}` }));
  }

  async function answer(asked: unknown): Promise<unknown> {
    const request = Request.parse(asked);
    if (request.do === "fetch") {
      if (!network) throw new Refusal("forbidden", "This command has no network.");
      return fetched(network, request, over.signal).catch((error: unknown) => {
        throw isRefusal(error) ? error : new Refusal("conflict", messageOf(error));
      });
    }
    if (request.path === SKILLS) return (await Promise.all(skills.map(listSkill))).flat();
    const place = storedAt(command.place, request.path);
    if (request.do === "list") return files.list(place);
    if (((await files.stat(place))?.size ?? 0) > LARGEST) throw tooLarge(quoted(request.path));
    return files.read(place);
  }

  /** A moved file is written before it is removed, so a failure loses nothing. */
  async function save(changes: Change[]): Promise<void> {
    for (const { path, content } of changes)
      if (!mayChange({ folder, writable, mounts }, path) || (content?.length ?? 0) > LARGEST)
        throw new Refusal("forbidden", `${quoted(path)} may not be changed.`);
    for (const { path, content } of changes)
      await (content ? files.write(inside(folder, path), content) : files.remove(inside(folder, path)));
  }

  let limit: Limit | undefined;
  try {
    const input: Work = {
      text,
      writable,
      mounts: mounts.map(({ name, writable }) => ({ name, writable })),
      network: network !== null,
      skills: skills.length > 0,
    };
    const result = Result.parse(
      await runApart(ctx.clock, {
        thread: "lib/adapters/sandbox/just-bash/just-bash-thread",
        input,
        timeMs,
        memoryMb: JUST_BASH.memoryMb,
        exceeded(passed) {
          limit ??= passed;
          return new Error(passed);
        },
        signal,
        answer,
      }),
    );
    const ending = { code: result.code };
    output.add(result.output);
    return await save(result.changes).then(
      () => ending,
      (error: unknown) => {
        if (!isRefusal(error)) ctx.log.warn({ err: error }, "Could not save what a command changed");
        say(`Not all changes were saved. ${isRefusal(error) ? messageOf(error) : ""}`);
        return { code: 1 };
      },
    );
  } catch (error) {
    if (!signal.aborted && !limit) {
      if (!isRefusal(error)) ctx.log.warn({ err: error }, "just-bash failed");
      say(isRefusal(error) ? messageOf(error) : "The shell itself failed.");
    }
    say("No file was changed.");
    return signal.aborted ? { code: KILLED, stopped: true } : { code: limit ? KILLED : 1, limit };
  } finally {
    over.abort();
  }
}
