const EVENTS = "/api/v1/events";
const FIRST_RETRY = 500;
const SLOWEST_RETRY = 8000;
const GRACE = 4000;

export type Drafts = Record<string, string>;

type Listener = { change(): void; drafts(drafts: Drafts): void; offline(offline: boolean): void };

/** An EventSource hides the status of a refusal, so this asks again. */
async function signedOut(): Promise<boolean> {
  const response = await fetch(EVENTS).catch(() => null);
  await response?.body?.cancel().catch(() => null);
  return response?.status === 401;
}

/** Listens while the tab is visible, since a browser allows only six connections to a host. Returns its stop. */
export function listen(on: Listener): () => void {
  let source: EventSource | undefined;
  let retry: number | undefined;
  let grace: number | undefined;
  let delay = FIRST_RETRY;

  function disconnect(): void {
    source?.close();
    clearTimeout(retry);
  }

  function endGrace(): void {
    clearTimeout(grace);
    grace = undefined;
  }

  function startGrace(): void {
    grace ??= window.setTimeout(() => on.offline(true), GRACE);
  }

  // The browser's own retry gives up for good on an HTTP error, so every retry is made here.
  async function failed(): Promise<void> {
    const refused = source?.readyState === EventSource.CLOSED;
    disconnect();
    startGrace();
    retry = window.setTimeout(connect, delay);
    delay = Math.min(delay * 2, SLOWEST_RETRY);
    // Refreshing leads to the sign-in page.
    if (refused && (await signedOut())) on.change();
  }

  function connect(): void {
    disconnect();
    if (document.hidden) {
      endGrace();
      return;
    }
    startGrace();
    source = new EventSource(EVENTS);
    source.addEventListener("open", () => {
      delay = FIRST_RETRY;
      endGrace();
      on.offline(false);
    });
    source.addEventListener("change", () => on.change());
    source.addEventListener("drafts", (event) => on.drafts(JSON.parse(event.data)));
    source.addEventListener("error", failed);
  }

  const listening = new AbortController();
  const { signal } = listening;
  document.addEventListener("visibilitychange", connect, { signal });
  // A stream can outlive its network without an error.
  window.addEventListener("online", connect, { signal });
  window.addEventListener("offline", connect, { signal });
  connect();

  return () => {
    listening.abort();
    disconnect();
    endGrace();
  };
}
