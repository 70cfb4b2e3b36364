package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"kith/node"
)

const whyRule = "--- why (the reasoning goes below this line) ---"

// edit lets the person reword an item in their editor. It returns nil if they changed nothing.
func (a *app) edit(it node.Item) (*node.Edit, error) {
	file, err := os.CreateTemp("", "kith-*.txt")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = fmt.Fprintf(file, "%s\n\n%s\n%s\n", it.Text, whyRule, it.Why)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	usual := "vi"
	if runtime.GOOS == "windows" {
		usual = "notepad"
	}
	editor := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), usual))
	cmd := exec.Command(editor[0], append(editor[1:], file.Name())...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("the editor failed (%w); set EDITOR to one that you have", err)
	}
	saved, err := os.ReadFile(file.Name())
	if err != nil {
		return nil, err
	}
	text, why, _ := strings.Cut(strings.NewReplacer("\r\n", "\n", "\uFEFF", "").Replace(string(saved)), whyRule)
	switch text, why = strings.TrimSpace(text), strings.TrimSpace(why); {
	case text == "":
		return nil, errors.New("the text is empty, so the edit was dropped; to turn the claim down, reject it")
	case text == it.Text && why == it.Why:
		return nil, nil
	}
	return &node.Edit{Text: &text, Why: &why}, nil
}
