// Installs what the tests run besides Node: Python environments, the Go SDKs, Verdaccio, Chromium and the sandbox's
// tools. `npm test` calls it.
// Each installer uses the registries in the user's own settings. What is in place already is not touched.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { environmentOf, findChromium, GO_FIXTURES, PINS, PYTHON_ENVIRONMENTS } from "./test-tool-places.mjs";

class SetupError extends Error {}

const succeeds = (command, args, options) => spawnSync(command, args, { stdio: "ignore", ...options }).status === 0;

function run(command, args, advice, options) {
  if (!succeeds(command, args, { stdio: ["ignore", 2, 2], ...options })) {
    throw new SetupError(`\`${[command, ...args].join(" ")}\` failed. ${advice}`);
  }
}

/** From Debian's packages, where that can be done without asking for a password. */
function provide(what, isPresent, packages) {
  if (isPresent()) return;
  const advice = `The tests need ${what}. Install it (on Debian: apt-get install ${packages.join(" ")}) and try again.`;
  const [command, ...prefix] = process.getuid?.() === 0 ? ["apt-get"] : ["sudo", "-n", "apt-get"];
  if (!succeeds(command, [...prefix, "--version"])) throw new SetupError(advice);
  console.error(`Installing ${packages.join(", ")}`);
  const options = { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
  // One source that cannot be reached fails the update, although the others may have the package.
  succeeds(command, [...prefix, "update"], options);
  run(command, [...prefix, "install", "-qq", "--no-install-recommends", ...packages], advice, options);
  if (!isPresent())
    throw new SetupError(`The tests need ${what}, and Debian's is too old. Put a newer one on the PATH.`);
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error.code === "EPERM";
  }
}

/** Checkouts share the folder, and an environment cannot be built elsewhere and moved in. */
async function withLock(lock, work) {
  for (;;) {
    try {
      fs.writeFileSync(lock, String(process.pid), { flag: "wx" });
      break;
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
      await setTimeout(1000);
      const owner = fs.existsSync(lock) ? Number(fs.readFileSync(lock, "utf8")) : process.pid;
      if (!owner || !isRunning(owner)) fs.rmSync(lock, { force: true });
    }
  }
  try {
    work();
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

async function installPython(name) {
  const { folder, python, ready } = environmentOf(name);
  const isReady = () => fs.existsSync(ready) && fs.existsSync(python);
  if (isReady()) return;
  const probe = "import sys, ensurepip; sys.exit(sys.version_info < (3, 11))";
  provide("Python 3.11 or later, with venv", () => succeeds("python3", ["-c", probe]), ["python3", "python3-venv"]);
  fs.mkdirSync(path.dirname(folder), { recursive: true });
  await withLock(`${folder}.lock`, () => {
    if (isReady()) return;
    console.error(`Installing the Python environment ${name} in ${folder}`);
    run("python3", ["-m", "venv", "--clear", folder], "Set MCPASSAY_TEST_TOOLS to a folder that you can write.");
    const install = ["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary", ":all:"];
    run(python, [...install, "-r", path.join(PINS, `${name}.txt`)], "Check your network and pip config list.");
    fs.writeFileSync(ready, "");
  });
}

/** Outside node_modules, since it is larger than all else that the project depends on. */
async function installVerdaccio() {
  const { folder, ready } = environmentOf("verdaccio");
  if (fs.existsSync(ready)) return;
  fs.mkdirSync(folder, { recursive: true });
  await withLock(`${folder}.lock`, () => {
    if (fs.existsSync(ready)) return;
    console.error(`Installing Verdaccio in ${folder}`);
    const pin = fs.readFileSync(path.join(PINS, "verdaccio.txt"), "utf8").trim();
    const install = [
      "install",
      "--prefix",
      folder,
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      "--loglevel=error",
      pin,
    ];
    run("npm", install, "Check your network and npm config get registry.", {
      cwd: folder,
      shell: process.platform === "win32",
    });
    fs.writeFileSync(ready, "");
  });
}

function installGo() {
  // From 1.21 on, Go fetches the version that go.mod asks for, unless GOTOOLCHAIN forbids it.
  const minor = () => Number(/go1\.(\d+)/.exec(spawnSync("go", ["version"], { encoding: "utf8" }).stdout ?? "")?.[1]);
  provide("Go 1.21 or later", () => minor() >= 21, ["golang-go"]);
  // Compiling the SDKs here keeps that out of the tests' time limits.
  const options = { cwd: GO_FIXTURES, env: { ...process.env, GOWORK: "off", CGO_ENABLED: "0" } };
  run("go", ["build", "."], "Check your network, and go env GOPROXY GOTOOLCHAIN.", options);
}

const hasBubblewrap = () => spawnSync("bwrap", ["--help"], { encoding: "utf8" }).stdout?.includes("--size");

const steps = [
  () => provide("git", () => succeeds("git", ["--version"]), ["git"]),
  () => provide("bubblewrap 0.8 or later", hasBubblewrap, ["bubblewrap"]),
  () => provide("strace", () => succeeds("strace", ["-V"]), ["strace"]),
  () => provide("iproute2", () => ["ip", "/usr/sbin/ip"].some((ip) => succeeds(ip, ["-V"])), ["iproute2"]),
  ...PYTHON_ENVIRONMENTS.map((name) => () => installPython(name)),
  installGo,
  installVerdaccio,
  () =>
    run(
      process.execPath,
      [path.join(import.meta.dirname, "test-model.mjs")],
      "Check HF_ENDPOINT and npm config get registry.",
    ),
  () => provide("Chromium", findChromium, ["chromium"]),
];

for (const step of steps) {
  try {
    await step();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(error.message);
    process.exitCode = 1;
  }
}
