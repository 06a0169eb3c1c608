/** "keys" and "start" are the palette's own. The others press the control that has their name in `data-command`. */
export const COMMANDS = ["stop", "start", "side", "attach", "keys"] as const;

type Target = { href: string } | { command: (typeof COMMANDS)[number]; agentId?: string };

/** One row of the palette. `also` is what else it is found by, such as its name in the other language. */
export type Place = Target & {
  kind: "command" | "conversation" | "agent" | "project" | "page" | "setting";
  title: string;
  detail?: string;
  also?: string[];
};

const fold = (text: string): string => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();

/** Lower is better. */
function distance({ title, detail = "", also = [] }: Place, query: string): number | null {
  const names = [title, ...also].map(fold);
  const all = [...names, fold(detail)].join("\n");
  if (!query.split(" ").every((word) => all.includes(word))) return null;
  const fits = [
    (name: string) => name === query,
    (name: string) => name.startsWith(query),
    (name: string) => name.includes(` ${query}`),
    (name: string) => name.includes(query),
    () => true,
  ];
  return fits.findIndex((fit) => names.some(fit));
}

/** Those that have every word, the closest first. A command yields to a place as close, since it does something. */
export function matching(places: Place[], typed: string): Place[] {
  const query = fold(typed);
  if (!query) return places;
  return places
    .flatMap((place) => {
      const far = distance(place, query);
      return far === null ? [] : { place, far: far + (place.kind === "command" ? 0.5 : 0) };
    })
    .sort((a, b) => a.far - b.far)
    .map(({ place }) => place);
}
