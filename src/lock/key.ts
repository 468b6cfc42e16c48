// The key that signs a lock: from the environment, or from a private file in the user's home.
import { createHmac, randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { ConfigError } from "../model/errors.ts";
import { decodeText } from "../util/encoding.ts";
import { type Environment, homeOf } from "../util/environment.ts";
import { errorCode, fileProblem } from "../util/messages.ts";

export const KEY_VARIABLE = "MCPASSAY_LOCK_KEY";
const SHORTEST = 16;

export interface Key {
  id: string;
  /** The variable or file that it came from. */
  source: string;
  sign(text: string): string;
}

/** It follows the home folder alone, since a client hands the guard no `XDG_` variable. */
export function keyFile(env: Environment): string {
  return path.join(homeOf(env), ".config", "mcpassay", "lock.key");
}

function keyOf(text: string, source: string): Key {
  const secret = text.trim();
  if (secret.length < SHORTEST) {
    const way = "Use a random one, such as `openssl rand -hex 32` prints";
    throw new ConfigError(`the key in ${source} is shorter than ${SHORTEST} characters. ${way}`);
  }
  const sign = (message: string) => createHmac("sha256", secret).update(message).digest("hex");
  return { id: sign("mcpassay key id").slice(0, 12), source, sign };
}

function findKey(env: Environment): Key | null {
  if (env[KEY_VARIABLE]) return keyOf(env[KEY_VARIABLE], KEY_VARIABLE);
  const file = keyFile(env);
  try {
    if (process.platform !== "win32" && fs.statSync(file).mode & 0o077)
      throw new ConfigError(`other users can open the key ${file}. Run: chmod 600 ${file}`);
    return keyOf(decodeText(fs.readFileSync(file)), file);
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    if (errorCode(error) === "ENOENT") return null;
    throw new ConfigError(`cannot read the key ${file}: ${fileProblem(error)}`);
  }
}

/** For checking a signature, which never makes a key. */
export function readKey(env: Environment): Key {
  const key = findKey(env);
  if (key) return key;
  throw new ConfigError(
    `there is no key to check the lock's signature with. Set ${KEY_VARIABLE} to the key that signed it, or copy that key to ${keyFile(env)}`,
  );
}

export function readOrMakeKey(env: Environment): Key & { isNew: boolean } {
  const found = findKey(env);
  if (found) return { ...found, isNew: false };
  const file = keyFile(env);
  const staged = `${file}.${randomBytes(6).toString("hex")}.tmp`;
  let isNew = true;
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(staged, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flag: "wx", flush: true });
    // A link appears whole or not at all, and of two first runs only one makes it.
    fs.linkSync(staged, file);
  } catch (error) {
    if (!fs.existsSync(file))
      throw new ConfigError(`cannot make the key ${file}: ${fileProblem(error)}. Set ${KEY_VARIABLE} instead`);
    isNew = false;
  } finally {
    if (fs.existsSync(staged)) fs.rmSync(staged);
  }
  return { ...readKey(env), isNew };
}
