// Which tools were seen to call into a package.
import type { Handler, ServerMap } from "../../model/server-map.ts";
import type { Supply } from "../../model/supply.ts";
import { handlersOf } from "../check.ts";
import { perObject } from "../memo.ts";

/** The modules whose name cannot be worked out from their distribution's. */
const PYTHON_MODULES = new Map(
  "beautifulsoup4=bs4 gitpython=git pillow=pil pymupdf=fitz opencv-python=cv2 scikit-learn=sklearn google-api-python-client=googleapiclient mysql-connector-python=mysql mysqlclient=mysqldb pycryptodome=crypto pyopenssl=openssl websocket-client=websocket"
    .split(" ")
    .map((pair) => pair.split("=") as [string, string]),
);

/** The library calls of each handler, and the files of dependencies that it ran through. */
const usesOf = perObject((server: ServerMap) =>
  handlersOf(server).map((handler) => {
    const { effects, gaps, otherLibraries = [], ran = [] } = handler;
    const files = ran.flatMap(({ from }) => /^(?:node_modules|site-packages|vendor)\/(.*)/.exec(from.file)?.[1] ?? []);
    const names = [
      ...effects.map(({ api }) => api),
      ...gaps.flatMap(({ library }) => library ?? []),
      ...otherLibraries,
      ...files,
    ];
    return { handler, names: [...new Set(names.map((name) => `${name.toLowerCase()}.`))] };
  }),
);

export function callersOf(name: string, server: ServerMap, { ecosystem }: Supply): Handler[] {
  const short = name.replace(/^python-|^py(?=\w{3})|-(python|binary|py)$/g, "");
  const modules =
    ecosystem === "pypi"
      ? [name, short, PYTHON_MODULES.get(name) ?? name].flatMap((it) => [
          it.replaceAll("-", "_"),
          it.replaceAll("-", "."),
        ])
      : [name.toLowerCase()];
  const isOfIt = (use: string) =>
    modules.some((module) => use.startsWith(`${module}.`) || use.startsWith(`${module}/`));
  return usesOf(server)
    .filter(({ names }) => names.some(isOfIt))
    .map(({ handler }) => handler);
}
