const DEFINITION = /^(?:class +(\w+)|([ \t]*)def +(\w+)\(([^)]{0,500})\))/gm;
const HOOK_METHODS = /^(run|initialize|finalize|update|(initialize|finalize)_options|build_extensions?)$/;
const HOOK_FUNCTIONS = /^(build|build_(wheel|editable)|get_requires_for_\w+|prepare_metadata_\w+|pdm_build_\w+)$/;
const MOST_CALLS = 20;

/**
 * The calls that a build tool makes into a Python file once it has loaded it: the commands of a `setup.py`, the
 * hooks of Hatch, PDM and Poetry, and a backend's own functions. As source, to be put after the file's.
 */
export function buildCallsIn(text: string): string {
  const calls: string[] = [];
  let owner: string | undefined;
  for (const [, className, indent, name = "", parameters = ""] of text.matchAll(DEFINITION)) {
    if (!indent) owner = className;
    const given = parameters
      .split(",")
      .filter((it) => /^\s*\w+\s*(:[^=]*)?$/.test(it))
      .map(() => "input()");
    if (indent && owner && HOOK_METHODS.test(name)) calls.push(`${owner}().${name}(${given.slice(1)})`);
    if (!indent && HOOK_FUNCTIONS.test(name)) calls.push(`${name}(${given})`);
  }
  return calls
    .slice(0, MOST_CALLS)
    .map((call) => `try:\n    ${call}\nexcept BaseException:\n    pass\n`)
    .join("");
}
