/* Finds runs by watching a zone's clocks minute by minute. It shares no code with the source. */

const MINUTE = 60_000;
const DAY = 1_440 * MINUTE;

/** What the clocks show at each minute, written as that reading in UTC. */
export function watchClocks(timezone, start, end) {
  const [year, rest] = ["numeric", "2-digit"] as const;
  const format = new Intl.DateTimeFormat("en-US", {
    ...{ timeZone: timezone, hourCycle: "h23", year },
    ...{ month: rest, day: rest, hour: rest, minute: rest },
  });
  return Array.from({ length: (end - start) / MINUTE }, (_, step) => {
    const at = start + step * MINUTE;
    const [month, day, year, hour, minute] = format.format(at).match(/\d+/g).map(Number);
    return { at, shown: Date.UTC(year, month - 1, day, hour, minute) };
  });
}

export function facts(shown) {
  const date = new Date(shown);
  const sameMonth = (days) => new Date(shown + days * DAY).getUTCMonth() === date.getUTCMonth();
  return {
    date: date.toISOString().slice(0, 10),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    weekday: date.getUTCDay() || 7,
    lastDay: !sameMonth(1),
    lastWeek: !sameMonth(7),
  };
}

/** `wanted` has `at(hour, minute)`, `on(facts)` and `twice`. */
export function dueInstants(clocks, wanted) {
  const matches = (shown) => {
    const minutes = (shown % DAY) / MINUTE;
    return wanted.at(Math.floor(minutes / 60), minutes % 60) && wanted.on(facts(shown));
  };
  const due = [];
  let highest = clocks[0].shown - MINUTE;
  for (const { at, shown } of clocks) {
    let fires = shown <= highest && wanted.twice && matches(shown);
    // Every reading reached for the first time, the skipped ones among them.
    for (; highest < shown; highest += MINUTE) fires ||= matches(highest + MINUTE);
    if (fires) due.push(at);
  }
  return due;
}
