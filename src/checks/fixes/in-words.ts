export const IN_WORDS = {
  shell: "Start the program with a list of arguments and no shell.",
  remoteShell: "Wrap the value in single quotes, with each single quote in it escaped, for the shell that receives it.",
  program: "Choose the program from a fixed list.",
  argument: "Refuse a value that starts with a dash.",
  words: "Pass the value as one argument, and refuse it if it starts with a dash.",
  path: "Resolve links in the path, then require it to be the root or to start with the root and a separator.",
  host: "Parse the URL, require its host to be on a fixed list, and do not follow redirects.",
  urlPath: "Percent-encode the value.",
  sqlValue: "Pass the value as a bound parameter.",
  sqlName: "Bind values as parameters; check a name against a fixed list, or quote it with its quotes doubled.",
  sqlReadOnly: "Connect as a database user that can only read.",
  code: "Pass the value to fixed code as data.",
  deserialize: "Read it with a format that holds only data, such as JSON.",
  template: "Render a fixed template, and pass the value as data.",
  authenticate: "Refuse each request that lacks a secret token.",
  loopback: "Listen on 127.0.0.1.",
  hostHeader: "Refuse each request whose Host or Origin is not on a fixed list.",
  annotate: "Mark the tool as not read-only and say what it changes, or remove the change.",
  unlisted: "Refuse calls to names that are not in the list of tools.",
};

export type FixName = keyof typeof IN_WORDS;

/** The fixes as code of one language. `value` is the argument's name. */
export type Fixes = Record<FixName, (value: string, program: string) => string>;
