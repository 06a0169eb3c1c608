import type { ModelTurn } from "./turn";

/** A string as `args` is sent as it is, so that it can be broken JSON. */
export type FakeCall = { name: string; args?: unknown; id?: string };
export type Failure = { status: number; error: Record<string, unknown>; headers?: Record<string, string> };
export type Trouble = "money" | "overflow" | "throttle" | "badKey" | "noModel";

export type Reply = {
  text?: string;
  calls?: FakeCall[];
  /** Sent the way the profile sends thinking. */
  thinking?: string;
  /** `length` is the output cap. */
  finish?: string;
  /** Over the counted figures. `null` sends none. */
  usage?: { input?: number; cached?: number; output?: number; cost?: number } | null;
  /** Ends the stream before its finish: with a proper end, or by dropping the connection. */
  cut?: "clean" | "reset";
  /** Goes silent until the client leaves. */
  stall?: "headers" | "stream";
  /** Real time between chunks. */
  paceMs?: number;
  /** An error status, or one of the profile's own errors. */
  failure?: Failure | Trouble;
  /** An error inside a 200, after any text. */
  lateError?: Record<string, unknown>;
  /** The whole response, for what no provider should send. */
  raw?: { status?: number; type: string; body: string };
};

export type Script = Reply | ((turn: ModelTurn) => Reply | Promise<Reply>);

export const say = (text: string, more: Reply = {}): Reply => ({ text, ...more });

export const call = (name: string, args: unknown = {}, more: Reply = {}): Reply => ({
  calls: [{ name, args }],
  ...more,
});

/** Parallel calls: `calls([call("a"), call("b")])` or `calls([{ name, args, id }])`. */
export const calls = (list: (Reply | FakeCall)[], text?: string): Reply => ({
  text,
  calls: list.flatMap((item) => ("name" in item ? [item] : (item.calls ?? []))),
});

export const report = (status: string, message?: string, question?: unknown): Reply =>
  call("task_report", { status, message, question });

export function fail(
  status: number,
  message = "The server had an error.",
  { code, headers }: { code?: string; headers?: Record<string, string> } = {},
): Reply {
  return { failure: { status, error: { message, code: code ?? null }, headers } };
}

export const trouble = (failure: Trouble): Reply => ({ failure });
export const cut = (reply: Reply, how: Reply["cut"] = "clean"): Reply => ({ ...reply, cut: how });
export const stall = (reply?: Reply): Reply => ({ ...reply, stall: reply ? "stream" : "headers" });
export const truncated = (reply: Reply): Reply => ({ ...reply, finish: "length" });
export const slowly = (reply: Reply, paceMs = 30): Reply => ({ ...reply, paceMs });
export const withUsage = (reply: Reply, usage: Reply["usage"]): Reply => ({ ...reply, usage });

export const play = async (script: Script, turn: ModelTurn): Promise<Reply> =>
  typeof script === "function" ? script(turn) : script;

/** A different reply each time the same request comes; the last one stays. */
export function attempts(...scripts: [Script, ...Script[]]): Script {
  let seen = 0;
  return (turn) => play(scripts[Math.min(seen++, scripts.length - 1)] ?? {}, turn);
}

export type Gate = {
  /** A script that gives its reply once the gate is open. */
  hold(script: Script): Script;
  /** Resolves when a request is being held. */
  reached: Promise<void>;
  opened: Promise<void>;
  open(): void;
};

export function gate(): Gate {
  let open = () => {};
  let arrive = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const reached = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  const hold = (script: Script) => async (turn: ModelTurn) => {
    arrive();
    await opened;
    return play(script, turn);
  };
  return { hold, reached, opened, open };
}
