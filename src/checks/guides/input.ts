// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the examples are code
import type { Guide } from "../../model/rule.ts";

export const INPUT_GUIDES = {
  commandInjection: {
    impact: "Whoever can steer the model can run commands with the user's rights.",
    owasp: ["MCP05:2025", "LLM05:2025", "A05:2025"],
    why: "A model fills in arguments from whatever it has read, so a web page or an issue can choose them. Where an argument becomes part of a command line, the shell runs whatever syntax it holds.",
    severity:
      "Critical. High behind `ssh` or `adb shell`, and where the tool says that it runs commands or takes any in another argument.",
    example: {
      language: "js",
      before: 'await exec(`grep -r "${query}" notes`);',
      after: 'await execFile("grep", ["-r", "--", query, "notes"]);',
    },
    limits: ["Shell quoting is judged as POSIX `sh`."],
  },
  codeInjection: {
    impact: "Whoever can steer the model can run code inside the server.",
    owasp: ["MCP05:2025", "LLM05:2025", "A05:2025"],
    why: "An argument that is evaluated, or read by a deserialiser that builds objects, has all the rights of the server: its files, its network and its credentials.",
    severity:
      "Critical; high if deserialised, or if it only names a Python module (low within a fixed package); medium in a browser page. Where the tool says that it runs code: high, or low in a page.",
    example: {
      language: "js",
      before: "const result = eval(`(${filter})`);",
      after: "const result = JSON.parse(filter);",
    },
    limits: ["The strength of a sandbox around the code is not judged."],
  },
  argumentInjection: {
    impact: "The caller can pass options to a program, and some options write files or run commands.",
    owasp: ["MCP05:2025", "LLM05:2025", "A05:2025"],
    why: "Leaving out the shell stops shell syntax, but a value that begins with a dash is still read as an option. git, ssh, curl and many others have options that run a command or write to any file.",
    severity:
      "High for programs with dangerous options, else low. Where the tool says that it takes options: high or medium.",
    example: {
      language: "js",
      before: 'await execFile("git", ["diff", target]);',
      after: 'await execFile("git", ["diff", "--end-of-options", target]);',
    },
    limits: ["An option that the table of programs does not know is assumed to take the next word as its value."],
  },
  templateInjection: {
    impact: "The caller's template can read the server's data, and in most engines run code.",
    owasp: ["MCP05:2025", "LLM05:2025", "A05:2025"],
    why: "Templates are programs. Passing an argument as the template, not as a value for it, hands the engine to the caller.",
    severity: "High. Medium where the tool says that it renders templates.",
    example: {
      language: "js",
      before: "ejs.render(`Hello ${name}`);",
      after: 'ejs.render("Hello <%= name %>", { name });',
    },
    limits: ["The strength of an engine's sandbox is not judged."],
  },
  sqlInjection: {
    impact: "The caller can read or change whatever the database account can.",
    owasp: ["MCP05:2025", "LLM05:2025", "A05:2025"],
    why: "An argument that is pasted into a statement can end it and add another. A keyword test does not make a connection read-only: only the database can.",
    severity: "High. Medium where the tool says that it runs any SQL.",
    example: {
      language: "js",
      before: "await db.query(`SELECT * FROM notes WHERE title = '${title}'`);",
      after: 'await db.query("SELECT * FROM notes WHERE title = $1", [title]);',
    },
    limits: ["The rights of the database account are not known from the code."],
  },
  pathTraversal: {
    impact: "The caller can reach any file that the user can, such as keys and other servers' credentials.",
    owasp: ["MCP02:2025", "LLM06:2025", "A01:2025"],
    why: "`..`, an absolute path or a link takes a path out of its folder. A test of the text misses links, and a prefix test without a separator admits sibling folders.",
    severity:
      "High; medium or low where only some links escape. Where the tool says that it takes any path: medium, or low for reading one fixed name.",
    example: {
      language: "js",
      before: "await readFile(path.join(root, name));",
      after:
        'const file = await realpath(path.join(root, name));\nif (!file.startsWith(root + path.sep)) throw new Error("outside the folder");\nawait readFile(file);',
    },
    limits: [
      "Paths are judged with `/` as the separator.",
      "A path handed to another program as an argument is not judged as a path.",
      "A new file's path that is taken apart below the root and joined again is taken for a walk that resolves each folder, provided that the real path of an existing file is tested.",
      "Where tests of a path were dropped, it counts as confined if it had its links resolved by code that is seen to confine another argument.",
    ],
  },
  ssrf: {
    impact: "The caller can reach internal services from this machine, or send data to a host of its choice.",
    owasp: ["MCP02:2025", "LLM06:2025", "A01:2025"],
    why: "A server makes requests from inside the user's network, often with a credential attached. If an argument decides the host, that position and that credential are the caller's.",
    severity:
      "High; medium where only a redirect escapes. Where the tool says that it fetches any URL: medium, or high with a credential attached.",
    example: {
      language: "js",
      before: "await fetch(`https://${region}.example.com/status`);",
      after:
        'if (!["eu", "us"].includes(region)) throw new Error("unknown region");\nawait fetch(`https://${region}.example.com/status`);',
    },
    limits: ["A proxy or firewall outside the server is not seen."],
  },
  urlPathInjection: {
    impact: "The caller can reach other endpoints of the same service with the server's credential.",
    owasp: ["MCP02:2025", "A05:2025"],
    why: "An argument in the path of a URL can hold `../`, `?` or `#`, and so turn a request for one thing into a request for another.",
    severity: "Low.",
    example: {
      language: "js",
      before: "await fetch(`https://api.example.com/notes/${id}`);",
      after: "await fetch(`https://api.example.com/notes/${encodeURIComponent(id)}`);",
    },
    limits: ["What the service makes of the path is not known."],
  },
} satisfies Record<string, Guide>;
