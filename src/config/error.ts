export { ConfigError } from "../model/errors.ts";
