// Libraries that few reviews need. The bundler keeps a `require` from running until it is called.
export const loadYaml = () => require("yaml") as typeof import("yaml");
export const loadGlobMatcher = () => require("picomatch") as typeof import("picomatch");
export const loadSourceMaps = () => require("@jridgewell/trace-mapping") as typeof import("@jridgewell/trace-mapping");
