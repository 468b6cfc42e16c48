/** The same as in package.json, which a test holds it to; a constant saves reading that file at start-up. */
export const VERSION = "0.1.0";
