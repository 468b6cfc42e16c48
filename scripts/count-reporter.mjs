/** A vitest reporter that ends the output with one plain line for CI to read. */
export default class CountReporter {
  onTestRunEnd(modules, unhandledErrors) {
    const count = (state) => modules.flatMap((module) => [...module.children.allTests(state)]).length;
    // A file that fails to load, or in a hook, has no failed test to count.
    const broken = modules.filter((module) => !module.ok() && [...module.children.allTests("failed")].length === 0);
    const line = `${count("passed")} passed, ${count("failed") + broken.length + unhandledErrors.length} failed`;
    // vitest goes on printing after its reporters have finished.
    process.once("exit", () => console.log(line));
  }
}
