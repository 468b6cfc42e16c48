/** A target that cannot be read. The message is one line that names the cause and the way out. */
export class TargetError extends Error {
  override readonly name = "TargetError";
}

/** A fault in the user's own options or files. The message is one line that names the cause and the way out. */
export class ConfigError extends Error {
  override readonly name = "ConfigError";
}
