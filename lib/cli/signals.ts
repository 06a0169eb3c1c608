/** npm passes on a signal that its whole process group got too, so one Ctrl-C arrives twice. */
const ECHO_MS = 1_000;
const PARENT_POLL_MS = 500;

/** Calls `stop` once when the server is asked to end. Asking again ends it at once. */
export function onStopRequest(stop: () => void): void {
  let askedAt: number | undefined;
  const ask = (): void => {
    if (askedAt === undefined) {
      askedAt = performance.now();
      stop();
    } else if (performance.now() - askedAt > ECHO_MS) process.exit(1);
  };
  process.on("SIGTERM", ask).on("SIGINT", ask);

  // A signal sent to npm alone ends the shell between us, and some shells do not pass it on.
  if (!["start", "dev"].includes(process.env.npm_lifecycle_event ?? "")) return;
  const parent = process.ppid;
  setInterval(() => {
    if (process.ppid !== parent && askedAt === undefined) ask();
  }, PARENT_POLL_MS).unref();
}
