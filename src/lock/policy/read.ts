// Reads the policy that lies beside a lock. Each mistake names its line.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type Field, readJsonFile } from "../../config/json-file.ts";
import { ConfigError } from "../../model/errors.ts";
import type { LockedServer } from "../../model/lock.ts";
import {
  ARGUMENT_KINDS,
  DEFAULT_LIMITS,
  type Limits,
  POLICY_VERSION,
  type ServerPolicy,
  type ToolPolicy,
} from "../../model/policy.ts";
import { hostRuleOf } from "../../sandbox/confine/hosts.ts";
import { type Environment, homeOf } from "../../util/environment.ts";
import { shown } from "../../util/messages.ts";

const LIMITS = Object.keys(DEFAULT_LIMITS) as (keyof Limits)[];
const HOST = /^(\*|((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:.]+\])(:\d{1,5})?)$/i;
export const VARIABLE = /^[^\s=*]+\*?$/;

/** As the policy takes one. Its form alone would let `example.com:99999` through. */
export const isHost = (text: string): boolean => HOST.test(text) && hostRuleOf(text) !== null;

/** `mcpassay.lock` has `mcpassay.policy.jsonc`. */
export function policyPath(lockFile: string): string {
  return `${lockFile.replace(/\.lock$/, "")}.policy.jsonc`;
}

/** Every server's policy, by name. Throws `ConfigError` at the first mistake. */
export function readPolicies(file: string, env: Environment): Map<string, ServerPolicy> {
  if (!fs.existsSync(file))
    throw new ConfigError(`there is no policy at ${shown(file)}. \`mcpassay lock\` writes one beside the lock`);
  const root = readJsonFile(file, ".", "policy");
  root.requireVersion(POLICY_VERSION);
  const folderOf = (field: Field) => folderAt(field.text(), path.dirname(file), env);
  const { servers } = root.object(["formatVersion", "servers"], ["$schema"]);
  return mapOf(servers, (field) => serverPolicy(field, folderOf));
}

export function readPolicy(file: string, name: string, env: Environment): ServerPolicy {
  const policy = readPolicies(file, env).get(name);
  if (policy) return policy;
  throw new ConfigError(`${shown(file)} has no policy for ${shown(name)}. Run \`mcpassay lock\` for it again`);
}

/** A folder as the policy writes it: from `base`, from `~`, from `$TMPDIR`, or whole. */
export function folderAt(text: string, base: string, env: Environment): string {
  const [, start, rest = ""] = /^(~|\$TMPDIR)([\\/].*)?$/s.exec(text) ?? [];
  if (!start) return path.resolve(base, text);
  return path.join(start === "~" ? homeOf(env) : env.TMPDIR || os.tmpdir(), rest);
}

/** `*` stands for each tool that is not named. */
export const policyOfTool = ({ tools }: ServerPolicy, tool: string): ToolPolicy | undefined =>
  tools.get(tool) ?? tools.get("*");

/** Null where the policy allows the tool. Otherwise why it does not. */
export function whyNotAllowed(server: LockedServer, policy: ServerPolicy, tool: string): string | null {
  const allow = policyOfTool(policy, tool)?.allow;
  if (!allow) return allow === undefined ? "the policy does not list it" : 'the policy has "allow": false for it';
  if (policy.needs === "all" || onlyReads(server, tool)) return null;
  return 'only reading is allowed ("needs" in the policy, or --needs), and the review did not show that it only reads';
}

function onlyReads({ tools }: LockedServer, tool: string): boolean {
  const known = tools.filter(({ name }) => name === tool);
  return known.length > 0 && known.every(({ capabilities }) => capabilities.includes("read-only"));
}

function mapOf<Value>(field: Field | undefined, read: (field: Field) => Value): Map<string, Value> {
  const values = new Map<string, Value>();
  for (const [key, it] of field?.entries() ?? []) {
    if (values.has(key)) it.fail("is given twice. Keep one");
    values.set(key, read(it));
  }
  return values;
}

function serverPolicy(field: Field, folderOf: (field: Field) => string): ServerPolicy {
  const own = field.object([], ["needs", "tools", "folders", "hosts", "variables", "sandbox", "limits"]);
  const limits = limitsIn(own.limits, DEFAULT_LIMITS);
  const sandbox = own.sandbox?.object([], ["read", "write", "hosts"]);
  const foldersIn = (lists: { read?: Field; write?: Field } | undefined) => ({
    read: lists?.read?.list().map(folderOf) ?? [],
    write: lists?.write?.list().map(folderOf) ?? [],
  });
  return {
    needs: own.needs?.oneOf(["read", "all"]) ?? "all",
    tools: mapOf(own.tools, (tool) => toolPolicy(tool, limits)),
    folders: foldersIn(own.folders?.object([], ["read", "write"])),
    hosts: hostsIn(own.hosts),
    variables: own.variables?.list().map(variableIn) ?? [],
    sandbox: { ...foldersIn(sandbox), hosts: hostsIn(sandbox?.hosts) },
    limits,
  };
}

/** What is written is not quoted back: it may be `NAME=secret`. */
function variableIn(field: Field): string {
  return VARIABLE.test(field.text()) ? field.text() : field.fail("must be a variable's name, with no value");
}

function hostsIn(field: Field | undefined): string[] {
  const form = "a host with no scheme or path, such as example.com, *.example.com or localhost:8080";
  const hostIn = (it: Field) =>
    isHost(it.text()) ? it.text() : it.fail(`must be ${form}, not "${shown(it.text(), 60)}"`);
  return field?.list().map((it) => hostIn(it).toLowerCase()) ?? [];
}

function toolPolicy(field: Field, inherited: Limits): ToolPolicy {
  const own = field.object(["allow"], ["arguments", "limits"]);
  const allow = own.allow.value();
  return {
    allow: typeof allow === "boolean" ? allow : own.allow.fail("must be true or false, with no quotes"),
    arguments: mapOf(own.arguments, (it) => it.oneOf(ARGUMENT_KINDS)),
    limits: limitsIn(own.limits, inherited),
  };
}

function limitsIn(field: Field | undefined, inherited: Limits): Limits {
  const limits = { ...inherited };
  const own = field?.object([], LIMITS);
  for (const name of LIMITS) {
    const given = own?.[name];
    if (!given) continue;
    const value = given.value();
    const isAmount = typeof value === "number" && value > 0 && Number.isFinite(value);
    if (isAmount && !name.endsWith("Seconds") && !Number.isInteger(value)) given.fail("must be a whole number");
    limits[name] = isAmount ? value : value === "none" ? null : given.fail('must be a number above 0, or "none"');
  }
  return limits;
}
