import { inflateSync } from "node:zlib";
import { call, type Reply, say } from "./replies";
import type { ModelTurn } from "./turn";

/** Reads both ends of an RGB PNG's first row, so that a probe passes only if it sent a real picture. */
function coloursOf(dataUrl: string): string {
  const png = Buffer.from(dataUrl.slice(dataUrl.indexOf(",") + 1), "base64");
  const at = png.indexOf("IDAT");
  const rows = inflateSync(png.subarray(at + 4, at + 4 + png.readUInt32BE(at - 4)));
  const names = ["black", "red", "green", "yellow", "blue", "purple", "cyan", "white"];
  const nameAt = (x: number) =>
    names[rows.subarray(1 + x * 3, 4 + x * 3).reduce((bits, level, channel) => bits | ((level >> 7) << channel), 0)];
  return `${nameAt(0)} and ${nameAt(png.readUInt32BE(16) - 1)}`;
}

/** What a model says to the set-up screen's test; nothing for any other request. */
export function probeReply(turn: ModelTurn, can: { tools: boolean; vision: boolean }): Reply | undefined {
  if (!turn.messages[0]?.text.includes("connection test")) return undefined;
  const [image] = turn.messages.flatMap(({ images }) => images);
  if (image) return say(can.vision ? `${coloursOf(image)}.` : "I cannot see a picture.");
  if (!can.tools) return say("I would look that up if I could.");
  const [tool = ""] = turn.tools;
  return turn.results.length > 0 ? say(`It is ${turn.results.at(-1)}.`) : call(tool, { door: "front" });
}
