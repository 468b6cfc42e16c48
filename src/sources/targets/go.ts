import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { relativeWithSlashes } from "../../util/disk.ts";
import { shown } from "../../util/messages.ts";
import { isImportPath } from "../go/module-path.ts";
import { readPackage } from "../package-folder.ts";
import { mainFileIn } from "../part-of-package.ts";
import type { TargetKind } from "../source.ts";

export const goTarget: TargetKind = {
  accepts: (target) => /^go:/i.test(target),

  async open(target, { go }) {
    const spec = parseSpec(target.slice("go:".length).trim());
    const { root, skipped, notes = [], module, version } = await (await go()).fetchModule(spec);
    // A path inside the module means that command alone. A library's folder means whatever the module starts.
    const command = spec.path === module ? undefined : mainFileIn(path.join(root, spec.path.slice(module.length)));
    const folder = { root, skipped: [...notes, ...skipped], label: target, published: true, ceiling: root };
    const main = readPackage(
      { ...folder, ...(command && { entry: { file: relativeWithSlashes(root, command), ecosystem: "go" } }) },
      null,
    );
    Object.assign(main.package, { name: module, version, ecosystem: "go" });
    return { main: { ...main, fromRegistry: true }, members: [] };
  },
};

function parseSpec(text: string): { path: string; wanted: string } {
  const [written = "", wanted = "latest", ...more] = text.split("@");
  const importPath = written.replace(/\/(\.\.\.)?$/, "");
  if (isImportPath(importPath) && /^\w[\w.+-]{0,255}$/.test(wanted) && more.length === 0) {
    return { path: importPath, wanted: /^\d+\.\d/.test(wanted) ? `v${wanted}` : wanted };
  }
  const asked = text.includes("://") ? "go: with a URL" : `go:${shown(text)}`;
  throw new TargetError(`${asked} does not name a module. Write go:example.com/module, with @version if you want one.`);
}
