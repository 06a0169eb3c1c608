/* What must become of each due instant, worked out from the outages alone. */
import type { Outage } from "./outages";
import { DAY, END, MINUTE, type SimRule } from "./rules";

export const SERVER_OFF = "The server was off.";
export const OVERLAP = "The run before it had not ended.";
export const UNCHANGED = "Its pages had not changed, so no model was called.";

export type Entry = {
  due: number;
  /** When the server can first see that it is due. */
  seen: number;
  outcome: string;
  reason: string | null;
  saysLate: boolean;
  /** The fewest and the most model calls. A crash may cut one, which is then made again. */
  calls: [number, number];
};

export function ledgerOf(rule: SimRule, outages: Outage[], priceAt: (at: number) => number): Entry[] {
  let lastPrice: number | undefined;

  function entryOf(due: number, next: number): Entry {
    const outage = outages.find(({ from, back }) => from < due && due <= back);
    const seen = outage?.back ?? due;
    const late = seen - due;
    const entry: Entry = { due, seen, outcome: "skipped", reason: null, saysLate: false, calls: [0, 0] };

    if (next <= seen) return { ...entry, reason: SERVER_OFF };
    if (rule.kind === "reminder")
      return { ...entry, outcome: rule.observes ? "would_send" : "sent", saysLate: late > MINUTE };
    if (2 * late >= next - due || late > DAY) return { ...entry, reason: SERVER_OFF };
    if (outage?.cuts === rule) return { ...entry, reason: OVERLAP };
    if (rule.watches) {
      if (priceAt(seen) === lastPrice) return { ...entry, outcome: "silent", reason: UNCHANGED };
      lastPrice = priceAt(seen);
    }
    const crash = outages.find(({ how, from }) => how === "crash" && from === due);
    const calls: Entry["calls"] = crash?.cuts === rule ? [2, 2] : [1, crash?.abrupt ? 2 : 1];
    return { ...entry, outcome: rule.quiet ? "silent" : "sent", calls };
  }

  return rule.instants.flatMap((due, n) => (due <= END ? entryOf(due, rule.instants[n + 1] ?? Infinity) : []));
}
