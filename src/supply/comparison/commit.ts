// One commit of a public repository, fetched without its files: the ids of their contents are enough to compare.
import { TargetError } from "../../model/errors.ts";
import { advertised } from "../../sources/git/repositories.ts";
import { Git } from "../../sources/git/run.ts";
import { SUPPLY_LIMITS } from "../limits.ts";
import { Outage } from "../lookups/lookups.ts";

/** The package chose this repository, so none of the user's logins is offered to it, and none is asked for. */
const SETTINGS = {
  "credential.helper": "",
  "core.askPass": "",
  "http.lowSpeedLimit": "1",
  "http.lowSpeedTime": String(SUPPLY_LIMITS.answerMs / 1000),
};
const IS_DOWN = /resolve (host|proxy)|connect|timed out|too slow|error: (429|5\d\d)|SSL|TLS|certificate|empty reply/i;

export class RemoteCommit {
  readonly #git: Git;

  constructor(
    folder: string,
    private readonly url: string,
    signal: AbortSignal,
  ) {
    this.#git = new Git(folder, url, signal, {
      GIT_ASKPASS: "",
      SSH_ASKPASS: "",
      GIT_ALLOW_PROTOCOL: `https:${new URL(url).protocol.slice(0, -1)}`,
    });
  }

  /** The commit of each tag. */
  async tags(): Promise<Map<string, string>> {
    const refs = await advertised({ run: (args) => this.#run(args) }, this.url, ["--tags"]);
    return new Map([...refs].map(([name, commit]) => [name.replace("refs/tags/", ""), commit]));
  }

  /** The id of each file's content, by its path. */
  async open(wanted: string, commit: string): Promise<{ signed: boolean; ids: Map<string, string> }> {
    await this.#run(["init", "--quiet", "--bare", "--template="]);
    await this.#run(["remote", "add", "origin", this.url]);
    await this.#fetch(["--depth=1"], [wanted]);
    const [head = ""] = (await this.#run(["cat-file", "commit", commit])).toString().split("\n\n", 1);
    const lines = (await this.#run(["ls-tree", "-r", "-z", commit])).toString().split("\0");
    const files = lines.flatMap((line) => {
      const [, id, file] = /^100\d+ blob (\w+)\t(.*)$/s.exec(line) ?? [];
      return id && file ? [[file, id] as const] : [];
    });
    return { signed: /^gpgsig/m.test(head), ids: new Map(files) };
  }

  async texts(ids: string[]): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    // A server that cannot leave files out has sent them all already.
    if (ids.length > 0)
      await this.#fetch([], ids).catch((error) => (error instanceof Outage ? Promise.reject(error) : null));
    for (const id of ids) texts.set(id, (await this.#run(["cat-file", "blob", id])).toString());
    return texts;
  }

  #fetch(options: string[], wanted: string[]): Promise<Buffer> {
    const quiet = ["--quiet", "--no-tags", "--no-recurse-submodules", "--filter=blob:none"];
    return this.#run(["-c", "fetch.negotiationAlgorithm=noop", "fetch", ...quiet, ...options, "origin", ...wanted]);
  }

  async #run(args: string[]): Promise<Buffer> {
    const settings = Object.entries(SETTINGS).flatMap((setting) => ["-c", setting.join("=")]);
    return this.#git.run([...settings, ...args]).catch((error) => {
      const reason =
        error instanceof TargetError
          ? /^git could not fetch \S+ (?:unable to access \S+ )?(.*)\. Check the/.exec(error.message)?.[1]
          : null;
      if (reason && IS_DOWN.test(reason))
        throw new Outage(`could not be reached (${reason.replace(/ after \d+ ms/, "")})`);
      throw reason ? new TargetError(`${this.#git.label} is not public, or lacks the release's commit.`) : error;
    });
  }
}
