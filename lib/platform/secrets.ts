import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { join } from "node:path";
import { type Config, SetupError } from "./config";
import { readOrGenerate } from "./files/folder";

export type Secrets = {
  /** Names the secret, and tells nothing of it. */
  keyId: string;
  /** Encrypts text for storage, as `<key id>.<nonce, tag and data>`. */
  seal(text: string): string;
  /** Throws if the text was sealed under another secret, or was changed. */
  open(cipher: string): string;
  /** A key of its own for one purpose, such as signing sessions. */
  derive(purpose: string): string;
};

const ALGORITHM = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function createSecrets(secret: string): Secrets {
  const keyFor = (info: string): Buffer => Buffer.from(hkdfSync("sha256", secret, "errand", info, 32));
  const key = keyFor("seal");
  const keyId = keyFor("key id").toString("hex", 0, 4);
  return {
    keyId,
    seal(text) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(ALGORITHM, key, nonce);
      const data = Buffer.concat([cipher.update(text, "utf8"), cipher.final()]);
      return `${keyId}.${Buffer.concat([nonce, cipher.getAuthTag(), data]).toString("base64url")}`;
    },
    open(cipher) {
      const [, id, body = ""] = /^([\da-f]{8})\.(.*)$/.exec(cipher) ?? [];
      if (id && id !== keyId) {
        throw new SetupError(
          "A stored key was encrypted under another ERRAND_SECRET. Restore that secret, or enter the key again.",
        );
      }
      try {
        const bytes = Buffer.from(body, "base64url");
        const decipher = createDecipheriv(ALGORITHM, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
        decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
        return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
      } catch (cause) {
        throw new Error("A stored key is damaged. Enter it again.", { cause });
      }
    },
    derive: (purpose) => keyFor(`derive:${purpose}`).toString("base64url"),
  };
}

/** ERRAND_SECRET, or else the one in the data folder, which is generated at the first start. */
export function loadSecret({
  secret,
  dataDir,
  lastingDisk,
}: Pick<Config, "secret" | "dataDir" | "lastingDisk">): string {
  if (secret) return secret;
  if (!lastingDisk) {
    throw new SetupError(
      `ERRAND_SECRET must be set, because there is no lasting, writable data folder to keep one in (tried ${dataDir}). Make one with \`openssl rand -base64 32\`, and give every instance the same.`,
    );
  }
  const file = join(dataDir, "secret");
  const stored = readOrGenerate(file);
  if (!stored) throw new SetupError(`${file} is empty. Restore it from a backup, or delete it to make a new secret.`);
  return stored;
}
