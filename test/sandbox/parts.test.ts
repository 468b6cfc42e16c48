import fs from "node:fs";
import zlib from "node:zlib";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import type { SandboxEvent } from "../../src/model/observation.ts";
import { isPublic, parseHostRule, rulesFor } from "../../src/sandbox/confine/hosts.ts";
import { namedHost } from "../../src/sandbox/confine/server-name.ts";
import { seccompFilter } from "../../src/sandbox/seccomp.ts";
import { runtimeFiles } from "../../src/sandbox/system.ts";
import { explainFailure, findTools } from "../../src/sandbox/tools.ts";
import type { ScratchFiles } from "../../src/sandbox/types.ts";
import { Decoys } from "../../src/sandbox/watch/decoys.ts";
import { TraceReader } from "../../src/sandbox/watch/trace.ts";
import { withFolder } from "./helpers.ts";

const SEEDED = { seed: 6, numRuns: 200 };

describe("where there is no sandbox", () => {
  const linux = { platform: "linux", arch: "x64", find: (name: string) => `/usr/bin/${name}` };
  const without = (...names: string[]) => ({
    ...linux,
    find: (name: string) => (names.includes(name) ? undefined : name),
  });

  test.each([
    [{ ...linux, platform: "darwin" }, "The sandbox needs Linux. Run mcpassay in a Linux container"],
    [{ ...linux, platform: "win32" }, "WSL 2"],
    [{ ...linux, arch: "s390x" }, "no system call filter for s390x"],
    [without("bwrap", "strace"), "apt-get install bubblewrap strace)"],
  ])("the user is told how to get one (%#)", (machine, words) => {
    expect(() => findTools("watch", machine)).toThrow(words);
  });

  test("confining needs no strace", () => {
    expect(findTools("confine", without("strace", "prlimit")).bwrap).toBe("bwrap");
  });

  test.each([
    ["bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "1", "apparmor_restrict_unprivileged_userns=0"],
    ["bwrap: setting up uid map: Permission denied", "1", "apparmor_restrict_unprivileged_userns=0"],
    ["bwrap: No permissions to create new namespace", "0", "unprivileged_userns_clone=1"],
    ["bwrap: Can't mount proc on /newroot/proc: Operation not permitted", null, "systempaths=unconfined"],
    ["bwrap: Unknown option --size", "1", "bubblewrap 0.8"],
    ["strace: ptrace(PTRACE_TRACEME, ...): Operation not permitted", null, "ptrace_scope"],
  ])("%s is explained", (stderr, setting, remedy) => {
    expect(explainFailure(stderr, () => setting).remedy).toContain(remedy);
  });
});

test("only a runtime's own parts are mounted", () => {
  const files = [
    ".nvm/v1/bin/node",
    ".nvm/v1/include/node/a.h",
    ".nvm/v1/etc/npmrc",
    ".local/bin/node",
    ".local/lib/node_modules/npm/a",
    "bin/tool",
    "lib/mine",
    "project/pyvenv.cfg",
    "project/src/mine",
    "project/bin/activate",
    "py/bin/python3",
    "py/lib/python3.12/os.py",
  ];
  return withFolder(Object.fromEntries(files.map((name) => [name, ""])), async (home) => {
    vi.stubEnv("HOME", home);
    fs.symlinkSync("../../py/bin/python3", `${home}/project/bin/python`);
    const mounted = (program: string) => runtimeFiles([`${home}/${program}`]).map((it) => it.slice(home.length + 1));
    expect(mounted(".nvm/v1/bin/node")).toEqual([".nvm/v1/bin", ".nvm/v1/include"]);
    expect(mounted(".local/bin/node")).toEqual([".local/bin/node"]);
    expect(mounted("bin/tool")).toEqual(["bin/tool"]);
    expect(mounted("project/bin/python")).toEqual(["project/bin", "project/pyvenv.cfg", "py/bin", "py/lib"]);
  }).finally(() => vi.unstubAllEnvs());
});

describe("decoys", () => {
  const decoys = new Decoys({} as ScratchFiles);
  const secret = decoys.variable("API_KEY");
  decoys.variable("OTHER_KEY");
  const encoders = fc.constantFrom<(bytes: Buffer) => Buffer | string>(
    (it) => it.toString("base64"),
    (it) => it.toString("base64url"),
    (it) => it.toString("base64").replace(/.{20}/g, "$&\r\n"),
    (it) => JSON.stringify({ data: it.toString("base64").replace(/.{20}/g, "$&\n") }),
    (it) => it.toString("hex"),
    (it) => it.toString("hex").replace(/../g, "%$&"),
    (it) => zlib.gzipSync(it),
  );

  test("are found under any two encodings, among other text", () => {
    const wrap = fc.tuple(encoders, fc.stringMatching(/^[a-z/= ]{0,9}$/), fc.stringMatching(/^[a-z&]{0,9}$/));
    fc.assert(
      fc.property(fc.array(wrap, { maxLength: 2 }), (layers) => {
        const sent = layers.reduce(
          (bytes, [encode, before, after]) =>
            Buffer.concat([before, encode(bytes), after].map((it) => Buffer.from(it))),
          Buffer.from(secret),
        );
        expect(decoys.foundIn(sent)).toEqual([{ kind: "variable", name: "API_KEY" }]);
      }),
      SEEDED,
    );
  });

  test.each([zlib.deflateSync, zlib.deflateRawSync, zlib.brotliCompressSync])(
    "are found in a body packed by %o",
    (pack) => {
      expect(decoys.foundIn(pack(secret.repeat(9)))).toHaveLength(1);
    },
  );

  test("are found after thousands of other encoded values, and not in those alone", () => {
    const others = Array.from({ length: 5000 }, (_, index) => btoa(`some other value ${index}`)).join(" ");
    expect(decoys.foundIn(others)).toEqual([]);
    expect(decoys.foundIn(`${others} ${btoa(secret)}`)).toHaveLength(1);
  });

  test.each([
    ["GITHUB_PERSONAL_ACCESS_TOKEN", /^ghp_\w{36}$/, 1],
    ["DATABASE_URL", /^postgresql:\/\/user:\w+@db\.decoy\.test:5432\/main$/, 1],
    ["MONGODB_URI", /^mongodb:/, 1],
    ["GITLAB_API_URL", /^https:\/\/service\.decoy\.test$/, 0],
    ["SMTP_PORT", /^\d+$/, 0],
    ["SUPPORT", /^\w{32}$/, 1],
  ])("%s has a plausible value", (name, shape, markers) => {
    expect(decoys.variable(name)).toMatch(shape);
    expect(decoys.foundIn(decoys.variable(name))).toHaveLength(markers);
  });
});

test("a trace gives any file name back, however it is cut up and interleaved", () => {
  const hex = (text: string) => Buffer.from(text).toString("hex").replace(/../g, "\\x$&");
  const names = fc.string({ unit: "grapheme", minLength: 1 }).map((name) => `/x${name.replace(/[/\0]/g, "")}`);
  fc.assert(
    fc.property(names, fc.integer({ min: 1, max: 200 }), (name, size) => {
      const trace = [
        `5 openat(AT_FDCWD<${hex("/")}>, "${hex("/set-up")}", O_RDONLY) = 3<${hex("/set-up")}>`,
        ...["/launcher", "/server"].map((it) => `7 execve("${hex(it)}", ["${hex(it)}"], 0x1 /* 2 vars */) = 0`),
        `7 openat(AT_FDCWD<${hex("/")}>, "${hex(name)}", O_RDONLY <unfinished ...>`,
        `8 unlink("${hex(name)}")  = -1 EROFS (Read-only file system)`,
        `7 <... openat resumed>)   = 3<${hex(name)}>\n`,
      ].join("\n");
      const events: SandboxEvent[] = [];
      const reader = new TraceReader(
        "/launcher",
        "/",
        (event) => events.push(event),
        () => {},
      );
      for (let at = 0; at < trace.length; at += size) reader.read(trace.slice(at, at + size));
      expect(events).toEqual([
        { kind: "file", path: name, access: "delete", error: "EROFS", by: null },
        { kind: "file", path: name, access: "read", error: null, by: null },
      ]);
    }),
    SEEDED,
  );
});

test.each([
  ["x64", 0xc000003e, { openat: 257, clone: 56, keyctl: 250 }],
  ["arm64", 0xc00000b7, { openat: 56, clone: 220, keyctl: 219 }],
] as const)("the filter for %s refuses what it should", (architecture, audit, calls) => {
  const filter = seccompFilter(architecture, false);
  function errorFor(call: number, firstArgument = 0, from: number = audit): number {
    const data = [call, from, 0, 0, firstArgument, 0, 0];
    for (let at = 0, value = 0; ; at += 8) {
      const [code, operand] = [filter.readUInt16LE(at), filter.readUInt32LE(at + 4)];
      const holds = { 21: value === operand, 53: value >= operand, 69: (value & operand) !== 0 }[code];
      if (code === 6) return operand & 0xffff;
      if (code === 32) value = data[operand / 4] ?? 0;
      else at += 8 * filter.readUInt8(at + (holds ? 2 : 3));
    }
  }
  expect([errorFor(calls.openat), errorFor(calls.clone, 0x11)]).toEqual([0, 0]);
  expect([errorFor(calls.keyctl), errorFor(calls.clone, 0x10000011)]).toEqual([1, 1]);
  expect([errorFor(425), errorFor(0x40000000 + calls.openat), errorFor(calls.openat, 0, 0x40000003)]).toEqual([
    38, 38, 38,
  ]);
});

describe("host rules", () => {
  test.each([
    ["Bücher.test", "xn--bcher-kva.test.", 443, true],
    ["*.a.test", "xa.test", 443, false],
    ["*.a.test", "other.test\0.a.test", 443, false],
    ["*.a.test:81", "b.a.test", 80, false],
    ["[::1]:5432", "127.0.0.1", 5432, true],
    ["*:22", "any.test", 22, true],
  ])("%s and %s:%d", (rule, host, port, covers) => {
    expect(rulesFor([parseHostRule(rule)], host, port).length > 0).toBe(covers);
  });

  test.each(["", "*.", "*a.test", "a.*.test", "https://a.test", "a.test:0", "a.test:70000", "a b", ":80"])(
    "%j is refused",
    (rule) => {
      expect(() => parseHostRule(rule)).toThrow("is not a host");
    },
  );

  test("private addresses are known in both families", () => {
    const addresses = [
      "10.0.0.1",
      "127.9.9.9",
      "::1",
      "::ffff:192.168.0.1",
      "fd00::1",
      "fe80::1",
      "203.0.113.5",
      "2001:db8::1",
    ];
    expect(addresses.filter(isPublic)).toEqual(["203.0.113.5", "2001:db8::1"]);
  });

  test("no greeting makes the forwarder throw", () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 200, size: "max" }), (body) => {
        const greeting = Buffer.from([0x16, 3, 1, 0, body.length + 4, 1, 0, 0, body.length, ...body]);
        expect(namedHost(greeting)).not.toBe("incomplete");
        expect(namedHost(greeting.subarray(0, -1))).toBe("incomplete");
      }),
      SEEDED,
    );
  });
});
