// Where each client keeps its servers, and how it writes them.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the clients' own syntax

export interface Client {
  id: string;
  name: string;
  /**
   * Paths start at `~`, at `CONFIG` (`~/.config` or `$XDG_CONFIG_HOME`), at `APP` (the system's folder for applications'
   * settings), or at a variable that moves the client's folder. A part that is `*` stands for any name.
   */
  user: string[];
  /** From a project's folder. */
  project: string[];
  system?: Record<"linux" | "darwin" | "win32", string>;
  /** How it refers to the variable `NAME`. Null where it expands nothing. */
  reference: string | null;
  /** An entry can be turned off by a field of its own. */
  disables: boolean;
}

const EDITORS = ["Code", "Code - Insiders", "VSCodium"];
const CLINE_FILE = "settings/cline_mcp_settings.json";
const OPENCODE_FILES = ["opencode.json", "opencode.jsonc"];
const under = (folder: string, files: string[]) => files.map((file) => `${folder}/${file}`);
const systemFiles = (linux: string, darwin: string, win32: string, file: string) => ({
  linux: `/etc/${linux}/${file}`,
  darwin: `/Library/Application Support/${darwin}/${file}`,
  win32: `${win32}/${file}`,
});

export const CLIENTS: Client[] = [
  {
    id: "claude-desktop",
    name: "Claude Desktop",
    user: ["APP/Claude/claude_desktop_config.json"],
    project: [],
    reference: null,
    disables: false,
  },
  {
    id: "claude-code",
    name: "Claude Code",
    user: ["~/.claude.json", "$CLAUDE_CONFIG_DIR/.claude.json"],
    project: [".mcp.json"],
    system: systemFiles("claude-code", "ClaudeCode", "$ProgramFiles/ClaudeCode", "managed-mcp.json"),
    reference: "${NAME}",
    disables: false,
  },
  {
    id: "cursor",
    name: "Cursor",
    user: ["~/.cursor/mcp.json"],
    project: [".cursor/mcp.json"],
    reference: "${env:NAME}",
    disables: true,
  },
  {
    id: "vscode",
    name: "VS Code",
    user: EDITORS.flatMap((it) => under(`APP/${it}/User`, ["mcp.json", "settings.json", "profiles/*/mcp.json"])),
    project: [".vscode/mcp.json", ".vscode/settings.json"],
    reference: "${env:NAME}",
    disables: false,
  },
  {
    id: "copilot",
    name: "Copilot",
    user: ["~/.copilot/mcp-config.json"],
    project: [],
    reference: "${NAME}",
    disables: false,
  },
  {
    id: "windsurf",
    name: "Windsurf",
    user: [
      ...under("~/.codeium", ["windsurf/mcp_config.json", "mcp_config.json"]),
      ...["CONFIG/devin", "$APPDATA/devin"].flatMap((it) => under(it, ["mcp_config.json", "config.json"])),
    ],
    project: under(".devin", ["mcp_config.json", "mcp_config.local.json", "config.json"]),
    reference: "${env:NAME}",
    disables: true,
  },
  {
    id: "codex",
    name: "Codex",
    user: ["~/.codex/config.toml", "$CODEX_HOME/config.toml"],
    project: [".codex/config.toml"],
    reference: null,
    disables: true,
  },
  {
    id: "gemini",
    name: "Gemini CLI",
    user: ["~/.gemini/settings.json"],
    project: [".gemini/settings.json"],
    system: systemFiles("gemini-cli", "GeminiCli", "$ProgramData/gemini-cli", "settings.json"),
    reference: "${NAME}",
    disables: false,
  },
  {
    id: "zed",
    name: "Zed",
    user: ["CONFIG/zed/settings.json", "$APPDATA/Zed/settings.json"],
    project: [".zed/settings.json"],
    reference: null,
    disables: true,
  },
  {
    id: "cline",
    name: "Cline",
    user: [
      ...under("~/.cline", [`data/${CLINE_FILE}`, "mcp.json"]),
      ...[...EDITORS, "Cursor", "Windsurf"].map(
        (it) => `APP/${it}/User/globalStorage/saoudrizwan.claude-dev/${CLINE_FILE}`,
      ),
    ],
    project: [".cline/mcp.json"],
    reference: "${env:NAME}",
    disables: true,
  },
  {
    id: "continue",
    name: "Continue",
    user: ["~/.continue/config.yaml", "~/.continue/mcpServers/*"],
    project: [".continue/mcpServers/*"],
    reference: "${{ secrets.NAME }}",
    disables: false,
  },
  {
    id: "goose",
    name: "Goose",
    user: ["CONFIG/goose/config.yaml", "$APPDATA/Block/goose/config/config.yaml"],
    project: [],
    reference: null,
    disables: true,
  },
  {
    id: "opencode",
    name: "OpenCode",
    user: under("CONFIG/opencode", OPENCODE_FILES),
    project: [...under(".opencode", OPENCODE_FILES), ...OPENCODE_FILES],
    system: systemFiles("opencode", "opencode", "$ProgramData/opencode", "*"),
    reference: "{env:NAME}",
    disables: true,
  },
];

/** For a file that neither its path nor its keys tie to a client. */
export const ANY_CLIENT: Client = {
  id: "unknown",
  name: "MCP client",
  user: [],
  project: [],
  reference: "${NAME}",
  disables: true,
};

export const clientWithId = (id: string): Client => CLIENTS.find((client) => client.id === id) ?? ANY_CLIENT;
