package embed

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Off is the name of no model.
const Off = "off"

// The causes for which a model does not work. An error wraps at most one.
var (
	ErrOff      = errors.New("the model is off")
	ErrMissing  = errors.New("the model is missing")
	ErrDamaged  = errors.New("the model is damaged")
	ErrWrong    = errors.New("the model cannot be used")
	ErrEndpoint = errors.New("the model's endpoint failed")
)

// A Spec says which model to use.
type Spec struct {
	// Model is a name from the catalog, a folder or Off. With an Endpoint, it is the name there.
	Model string `json:"model"`
	// Endpoint is the base of an OpenAI-compatible API, such as http://localhost:11434/v1.
	Endpoint string `json:"endpoint,omitempty"`
	// Key is the endpoint's bearer token.
	Key string `json:"key,omitempty"`
}

// String leaves out the key.
func (s Spec) String() string {
	if s.Endpoint != "" {
		return s.Model + " at " + s.Endpoint
	}
	return s.Model
}

// IsOff reports whether s asks for no model.
func (s Spec) IsOff() bool { return s.Endpoint == "" && s.Model == Off }

// Card returns the catalog's card for s, by its short name or its repository's.
func (s Spec) Card() (Card, bool) {
	for _, c := range Catalog() {
		if s.Endpoint == "" && (strings.EqualFold(s.Model, c.Name) || strings.EqualFold(s.Model, c.repository)) {
			return c, true
		}
	}
	return Card{}, false
}

// folder is where the model's files are, or will be once downloaded.
func (s Spec) folder() (string, error) {
	if card, ok := s.Card(); ok {
		return card.Folder()
	}
	if info, err := os.Stat(s.Model); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%w: %q is neither a folder nor a model's name; `kith model` lists the names", ErrMissing, s.Model)
	}
	return filepath.Abs(s.Model)
}

func (s Spec) checkEndpoint() error {
	u, err := url.Parse(s.Endpoint)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" {
		return fmt.Errorf("%w: its address is not an http or https URL, such as http://localhost:11434/v1", ErrEndpoint)
	}
	// The address is shown in status, which agents read.
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return fmt.Errorf("%w: its address holds a password, a query or a fragment; give a key in KITH_MODEL_KEY instead", ErrEndpoint)
	}
	return nil
}
