package api

import (
	"os"

	"kith/node"
)

// maxLog bounds the daemon's log, and the one older log that is kept beside it.
const maxLog = 1 << 20

// LogFile returns the path of the log of a daemon that has no terminal.
func LogFile(home node.Home) string { return home.RunFile(logFile) }

func openLog(home node.Home) (*os.File, error) {
	trimLog(home)
	return os.OpenFile(LogFile(home), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
}

// trimLog empties a full log in place, since several processes have it open as their stderr.
func trimLog(home node.Home) {
	path := LogFile(home)
	if info, err := os.Stat(path); err != nil || info.Size() < maxLog {
		return
	}
	// There is nowhere to report a log that cannot be written.
	text, _ := os.ReadFile(path)
	_ = os.Truncate(path, 0)
	_ = os.WriteFile(path+".1", text[max(0, len(text)-maxLog):], 0o600)
}

// A boundedLog is stderr, which may be the home's log.
type boundedLog struct{ home node.Home }

func (l boundedLog) Write(line []byte) (int, error) {
	trimLog(l.home)
	return os.Stderr.Write(line)
}
