import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";

export type Random = ReturnType<typeof seeded>;

/** Numbers that depend on the name alone, so that one stream's draws never shift another's. */
export function seeded(name: string) {
  let block = Buffer.alloc(0);
  let blocks = 0;
  function bytes(count: number) {
    if (block.length < count) block = crypto.createHash("sha512").update(`${name} ${blocks++}`).digest();
    const taken = block.subarray(0, count);
    block = block.subarray(count);
    return taken;
  }
  const fraction = () => bytes(4).readUInt32BE() / 2 ** 32;
  const between = (least: number, most: number) => least + Math.floor(fraction() * (most - least + 1));

  return {
    bytes,
    between,
    chance: (odds: number) => fraction() < odds,
    pick: <T>(items: readonly T[]) => items[between(0, items.length - 1)] as T,
    weighted<T extends { weight: number }>(items: readonly T[]) {
      let left = fraction() * items.reduce((sum, { weight }) => sum + weight, 0);
      for (const item of items) {
        left -= item.weight;
        if (left < 0) return item;
      }
      throw new Error("There is nothing to choose from");
    },
  };
}

const ID_BYTES = 16;

/** Makes `newId` repeatable, since ids sort rows and count as tokens. Returns a function that undoes it. */
export function seedIds(seed: number) {
  const real = crypto.randomBytes;
  const ids = seeded(`ids ${seed}`);
  const use = (randomBytes: unknown) => {
    Object.assign(crypto, { randomBytes });
    syncBuiltinESMExports();
  };
  use((size: number, ...rest: []) => (size === ID_BYTES && rest.length === 0 ? ids.bytes(size) : real(size, ...rest)));
  return () => use(real);
}
