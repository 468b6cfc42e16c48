// The policy is not signed, and may have come with a project or a pull request. The lock holds what the review found.
import path from "node:path";
import type { LockedServer } from "../../model/lock.ts";
import type { ServerPolicy } from "../../model/policy.ts";
import { isInside } from "../../util/disk.ts";
import type { Environment } from "../../util/environment.ts";
import { folderAt, policyOfTool } from "./read.ts";

/** What the policy grants and the review saw no need for, such as `variables: AWS_*`. */
export function grantsBeyond(
  { access }: LockedServer,
  policy: ServerPolicy,
  lockFile: string,
  env: Environment,
): string[] {
  const { folders, sandbox } = access;
  const outside = (granted: string[], ...needed: string[][]) =>
    granted.filter(
      (folder) => !needed.flat().some((it) => isInside(folderAt(it, path.dirname(lockFile), env), folder)),
    );
  const besides = (granted: string[], ...needed: string[][]) => granted.filter((it) => !needed.flat().includes(it));
  const lists = {
    "folders.read": outside(policy.folders.read, folders.read, folders.write),
    "folders.write": outside(policy.folders.write, folders.write),
    hosts: besides(policy.hosts, access.hosts),
    variables: besides(policy.variables, access.variables),
    "sandbox.read": outside(policy.sandbox.read, folders.read, folders.write, sandbox.read, sandbox.write),
    "sandbox.write": outside(policy.sandbox.write, folders.write, sandbox.write),
    "sandbox.hosts": besides(policy.sandbox.hosts, access.hosts, sandbox.hosts),
  };
  const loosened = access.tools.flatMap((tool) => {
    const own = policyOfTool(policy, tool.name);
    return Object.entries(own?.allow ? tool.arguments : {})
      .filter(([place, kind]) => own?.arguments.get(place) !== kind)
      .map(([place, kind]) => `${tool.name}: ${place} is not checked as "${kind}"`);
  });
  return [...Object.entries(lists).flatMap(([list, items]) => items.map((it) => `${list}: ${it}`)), ...loosened];
}
