"""A config for each client as people really keep it, with where it lies on Linux and the key that holds its servers."""

CONFIGS = {
    "claude-code": (
        ".claude.json",
        ["mcpServers"],
        """{
  "numStartups": 41,
  "tipsHistory": {"shift-enter": 3},
  "projects": {
    "/srv/café": {"allowedTools": [], "mcpServers": {"db": {"type": "stdio", "command": "db-mcp"}}}
  }
}""",
    ),
    "claude-desktop": (
        ".config/Claude/claude_desktop_config.json",
        ["mcpServers"],
        """{
    "globalShortcut": "",
    "mcpServers": {
        "files": {"command": "npx", "args": ["-y", "files-server", "/srv"]}
    }
}
""",
    ),
    "cursor": (
        ".cursor/mcp.json",
        ["mcpServers"],
        '\ufeff{\r\n  "mcpServers": {\r\n    "docs": {"url": "https://docs.example.com/mcp"}\r\n  }\r\n}\r\n',
    ),
    "vscode": (
        ".config/Code/User/mcp.json",
        ["servers"],
        """{
\t// Asked for once, then stored.
\t"inputs": [{"type": "promptString", "id": "key", "password": true}],
\t"servers": { // shared with the team
\t\t"tracker": {"type": "http", "url": "https://example.com/mcp"}, /* was "}," before */
\t}
}
""",
    ),
    "opencode": (
        ".config/opencode/opencode.jsonc",
        ["mcp", "servers"],
        """{
  "$schema": "https://opencode.ai/config.json",
  "mcp": {
    "servers": {
      // "old": {"type": "local"},
      "lint": {"type": "local", "command": ["lint-mcp",],},
    },
  },
}
""",
    ),
    "zed": (
        ".config/zed/settings.json",
        ["context_servers"],
        """// My settings {and no more}
{
  "ui_font_size": 16, // larger
  "theme": {"mode": "system", "dark": "One Dark"},
  "languages": {"Python": {"format_on_save": "on"}}
  // the end
}
""",
    ),
    "gemini": (
        ".gemini/settings.json",
        ["mcpServers"],
        '{"security":{"auth":{"selectedType":"oauth-personal"}},"mcpServers":{"git":{"command":"git-mcp"}}}',
    ),
    "codex": (
        ".codex/config.toml",
        ["mcp_servers"],
        """model = "large"  # the default

[mcp_servers.docs]
command = "docs-mcp"

[mcp_servers.docs.env]
DEPTH = "2"

# Trusted since March.
[projects."/srv/app"]
trust_level = "trusted"
""",
    ),
    "devin": (
        ".config/devin/mcp_config.json",
        ["mcpServers"],
        '{\n  "mcpServers": {\n    "maps": {"url": "https://maps.example.com/mcp"}\n  }\n}\n',
    ),
    "windsurf": (
        ".codeium/windsurf/mcp_config.json",
        ["mcpServers"],
        '{\n  "mcpServers": {\n    "maps": {"serverUrl": "https://maps.example.com/mcp"}\n  }\n}\n',
    ),
}
