import type { ServerResponse } from "node:http";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { Reply } from "./replies";
import type { Wire } from "./wire";

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function frameOf(event: Wire["end"][number]): string {
  if (event === "[DONE]") return "data: [DONE]\n\n";
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

/** Two packets, parted inside the first character of several bytes. */
function halves(frame: string): Buffer[] {
  const bytes = Buffer.from(frame);
  const at = bytes.findIndex((byte) => byte > 127) + 1 || bytes.length >> 1;
  return [bytes.subarray(0, at), bytes.subarray(at)];
}

export async function sendStream(
  response: ServerResponse,
  wire: Wire,
  reply: Reply,
  style: { comments?: boolean; split?: boolean },
): Promise<void> {
  const events = reply.cut || reply.stall ? wire.start : [...wire.start, ...wire.end];
  const frames = events.map((event) => (style.comments ? ": keep-alive\n\n" : "") + frameOf(event));
  const packets = style.split ? frames.flatMap(halves) : reply.paceMs ? frames : [frames.join("")];
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const packet of packets) {
    if (response.destroyed) return;
    response.write(packet);
    if (reply.paceMs) await setTimeout(reply.paceMs);
    else if (style.split) await setImmediate();
  }
  if (reply.cut === "reset") response.write("\n", () => response.destroy());
  else if (!reply.stall) response.end();
}
