export const USAGE = "[review] <target...> [options] [-- server arguments]";

export const SHORT_USAGE = `Usage: mcpassay ${USAGE}

A target is a folder, a file, a tarball or npm:name[@version]. For example:
  mcpassay npm:@modelcontextprotocol/server-filesystem

Run mcpassay --help for the options.
`;

export const HELP_FOOTER = `
Examples:
  mcpassay npm:@modelcontextprotocol/server-filesystem
  mcpassay . --fail-on medium
  mcpassay server-1.2.0.tgz --offline --format json --output review.json
  mcpassay npm:some-server@1.2.0 --env READ_ONLY=true -- --transport http

Exit codes:
  0  reviewed; nothing at or above --fail-on
  1  a finding at or above --fail-on
  2  bad usage, or a target could not be read
  3  no such finding, but a verdict is "could not tell"`;
