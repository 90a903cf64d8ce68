package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/refnudge/refnudge/internal/repo"
)

// entry is a hook or a target as it is written. Unknown collects misspelt keys,
// so that the error can name the entry.
type entry struct {
	Name    string               `yaml:"name"`
	URL     string               `yaml:"url"`
	Repos   []string             `yaml:"repos"`
	Unknown map[string]yaml.Node `yaml:",inline"`
}

type document struct {
	Hooks   []entry              `yaml:"hooks"`
	Forward []entry              `yaml:"forward"`
	Unknown map[string]yaml.Node `yaml:",inline"`
}

// parse reads every document of the file as one.
func parse(text []byte) (*File, error) {
	var hooks, forward []entry
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var next document
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = refuseKeys(next.Unknown, "hooks and forward")
		}
		if err != nil {
			return nil, err
		}
		hooks, forward = append(hooks, next.Hooks...), append(forward, next.Forward...)
	}
	file := &File{Hooks: map[string]repo.Scope{}}
	if err := eachEntry("hooks", hooks, file.addHook); err != nil {
		return nil, err
	}
	return file, eachEntry("forward", forward, file.addTarget)
}

func refuseKeys(unknown map[string]yaml.Node, known string) error {
	if len(unknown) == 0 {
		return nil
	}
	return fmt.Errorf("unknown key %q: the keys are %s", slices.Min(slices.Collect(maps.Keys(unknown))), known)
}

// IsName reports whether a hook or a target may be called so. A name is part of a
// URL, a file's path and a label.
func IsName(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }

func eachEntry(list string, entries []entry, add func(entry, repo.Scope) error) error {
	taken := map[string]bool{}
	for i, e := range entries {
		scope, err := repo.ParseScope(e.Repos)
		switch {
		case !IsName(e.Name):
			err = errors.New("give it a name of up to 63 lower-case letters, digits and inner hyphens")
		case taken[e.Name]:
			err = errors.New("an earlier entry has the same name")
		case err == nil:
			err = add(e, scope)
		}
		if err != nil {
			return fmt.Errorf("%s[%d] %q: %w", list, i, e.Name, err)
		}
		taken[e.Name] = true
	}
	return nil
}

func (f *File) addHook(e entry, scope repo.Scope) error {
	if err := refuseKeys(e.Unknown, "name and repos"); err != nil {
		return err
	}
	if e.URL != "" {
		return errors.New(`unknown key "url": the keys are name and repos`)
	}
	if len(scope) == 0 {
		return errors.New("repos is empty: list the repositories that it speaks for, such as github.com/team-a/*")
	}
	f.Hooks[e.Name] = scope
	return nil
}

func (f *File) addTarget(e entry, scope repo.Scope) error {
	if err := refuseKeys(e.Unknown, "name, url and repos"); err != nil {
		return err
	}
	// The URL is not quoted, since it may hold a password.
	switch address, err := url.Parse(e.URL); {
	case err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return errors.New("set url to an http or https URL, such as https://hook.example.com/api/webhook")
	case address.User != nil || address.Query().Has("token"):
		return fmt.Errorf("url has credentials: put the secret in forward/%s under REFNUDGE_SECRETS_DIR", e.Name)
	}
	f.Targets = append(f.Targets, Target{Name: e.Name, URL: e.URL, Repos: scope})
	return nil
}
