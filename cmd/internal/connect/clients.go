// Package connect adds kith to the agent clients on a machine, and takes it out
// again. It knows where clients keep their settings, and nothing of the node.
package connect

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

// A Client is a program that hosts agents.
type Client struct {
	Name  string // also its agent's name in kith
	Title string
	Note  string // what the person has yet to do in the client

	dir     string // exists once the client has run
	program string // its command, if that can add and remove servers
	servers serverFile
	hooks   hookFile
	skills  string
}

// Clients lists every client that kith knows, with its places on this machine.
func Clients() ([]Client, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	var (
		join    = filepath.Join
		claude  = cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), join(home, ".claude"))
		desktop = join(config, "Claude")
		codex   = cmp.Or(os.Getenv("CODEX_HOME"), join(home, ".codex"))
		cursor  = join(home, ".cursor")
		gemini  = join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini")
		vscode  = join(config, "Code", "User")
		goose   = join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), join(home, ".config")), "goose")
	)
	if runtime.GOOS == "windows" {
		goose = join(config, "Block", "goose", "config")
		if store, _ := filepath.Glob(join(os.Getenv("LOCALAPPDATA"), "Packages", "Claude_*", "LocalCache", "Roaming", "Claude")); store != nil {
			desktop = store[0]
		}
	}
	common := []hookEvent{{"SessionStart", Start}, {"UserPromptSubmit", Prompt}, {"SessionEnd", End}}
	return []Client{{
		Name: "claude-code", Title: "Claude Code", dir: claude, program: "claude", skills: join(claude, "skills"),
		servers: serverFile{join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"), jsonServers{"mcpServers", true}},
		hooks:   hookFile{path: join(claude, "settings.json"), events: common, unit: time.Second},
	}, {
		Name: "claude-desktop", Title: "Claude Desktop", dir: desktop, Note: "Restart Claude Desktop.",
		servers: serverFile{join(desktop, "claude_desktop_config.json"), jsonServers{"mcpServers", false}},
	}, {
		Name: "codex", Title: "Codex", dir: codex, program: "codex", skills: join(codex, "skills"),
		Note:    "Codex runs new hooks once you have approved them with /hooks.",
		servers: serverFile{join(codex, "config.toml"), tomlServers{}},
		hooks:   hookFile{path: join(codex, "hooks.json"), events: common, unit: time.Second},
	}, {
		Name: "cursor", Title: "Cursor", dir: cursor, skills: join(cursor, "skills"),
		servers: serverFile{join(cursor, "mcp.json"), jsonServers{"mcpServers", false}},
		hooks:   hookFile{path: join(cursor, "hooks.json"), events: []hookEvent{{"sessionStart", Start}}, unit: time.Second, flat: true},
	}, {
		Name: "gemini-cli", Title: "Gemini CLI", dir: gemini, program: "gemini", skills: join(gemini, "skills"),
		Note:    "Gemini CLI starts servers only in folders that you trust.",
		servers: serverFile{join(gemini, "settings.json"), jsonServers{"mcpServers", false}},
		hooks: hookFile{
			path: join(gemini, "settings.json"), unit: time.Millisecond, powerShell: runtime.GOOS == "windows",
			events: []hookEvent{{"SessionStart", Start}, {"BeforeAgent", Prompt}, {"SessionEnd", End}},
		},
	}, {
		Name: "vscode", Title: "VS Code", dir: vscode, skills: join(home, ".copilot", "skills"),
		servers: serverFile{join(vscode, "mcp.json"), jsonServers{"servers", true}},
	}, {
		Name: "goose", Title: "Goose", dir: goose, skills: join(goose, "skills"),
		servers: serverFile{join(goose, "config.yaml"), yamlServers{}},
	}}, nil
}

// Installed reports whether the client has settings or a command on this machine.
func (c Client) Installed() bool {
	_, err := os.Stat(c.dir)
	return err == nil || c.command() != ""
}

func (c Client) command() string {
	if c.program == "" {
		return ""
	}
	path, err := exec.LookPath(c.program)
	if err != nil {
		return ""
	}
	return path
}

// addArgs and removeArgs are the arguments of the client's own command.
func (c Client) addArgs(s server) []string {
	args := []string{"mcp", "add", serverName}
	if c.program == "gemini" {
		args = append(args, s.Command)
	}
	args = append(args, c.scope()...)
	for _, pair := range s.pairs() {
		args = append(args, "--env", pair)
	}
	if args = append(args, "--"); c.program != "gemini" {
		args = append(args, s.Command)
	}
	return append(args, s.Args...)
}

func (c Client) removeArgs() []string {
	return append([]string{"mcp", "remove", serverName}, c.scope()...)
}

func (c Client) scope() []string {
	if c.program == "codex" {
		return nil
	}
	return []string{"--scope", "user"}
}
