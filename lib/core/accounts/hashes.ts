import { createHash, timingSafeEqual } from "node:crypto";
import { hash, verify } from "@node-rs/argon2";

/** For secrets with too much entropy to guess. Passwords take `hashPassword`. */
export function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url");
}

/** Takes the same time wherever the two differ, and whatever their lengths. */
export function sameSecret(given: string, secret: string): boolean {
  return timingSafeEqual(Buffer.from(digest(given)), Buffer.from(digest(secret)));
}

/** Normalised, so that a password is the same from every keyboard and input method. */
export function hashPassword(password: string): Promise<string> {
  return hash(password.normalize("NFKC"));
}

/** Without a stored hash it does the same work, so that timing does not tell which names exist. */
export async function passwordMatches(password: string, stored: string | null): Promise<boolean> {
  if (stored !== null) return verify(stored, password.normalize("NFKC"));
  await hashPassword(password);
  return false;
}
