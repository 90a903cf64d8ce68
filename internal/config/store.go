package config

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/internal/secrets"
	"github.com/refnudge/refnudge/internal/textfile"
)

// File is REFNUDGE_CONFIG_FILE at one moment. It is never changed once read.
type File struct {
	// Hooks are the scopes of the named hooks.
	Hooks   map[string]repo.Scope
	Targets []Target
}

// Store holds the last good File.
type Store struct {
	path, secretsDir string
	current          atomic.Pointer[File]
	// text is what parsed was made from, so that only a change costs a parse.
	text   []byte
	parsed *File
	// problem is the last one logged.
	problem string
}

// NewStore reads the file, if the settings name one.
func NewStore(settings Settings) (*Store, error) {
	s := &Store{path: settings.ConfigFile, secretsDir: settings.SecretsDir, parsed: &File{}}
	s.current.Store(s.parsed)
	if s.path == "" {
		return s, nil
	}
	if _, err := s.load(); err != nil {
		return nil, fmt.Errorf("REFNUDGE_CONFIG_FILE %s: %w", s.path, err)
	}
	return s, nil
}

// Current returns the file as last read well.
func (s *Store) Current() *File { return s.current.Load() }

// Watch reloads the file and the targets' secrets until ctx ends, and reports each time whether it could.
func (s *Store) Watch(ctx context.Context, log *zap.Logger, report func(good bool)) {
	report(true)
	if s.path != "" {
		secrets.Poll(ctx, func() { report(s.reload(log)) })
	}
}

func (s *Store) reload(log *zap.Logger) bool {
	changed, err := s.load()
	switch {
	case err == nil && (changed || s.problem != ""):
		s.problem = ""
		log.Info("config file reloaded", zap.Int("hooks", len(s.parsed.Hooks)), zap.Int("targets", len(s.parsed.Targets)))
	case err != nil && err.Error() != s.problem:
		s.problem = err.Error()
		log.Error("cannot use the config file; the last good one stays in use", zap.Error(err))
	}
	return err == nil
}

func (s *Store) load() (changed bool, err error) {
	text, err := textfile.Read(s.path)
	if err != nil {
		return false, err
	}
	if changed = !bytes.Equal(text, s.text); changed {
		parsed, err := parse(text)
		if err != nil {
			return false, err
		}
		s.text, s.parsed = text, parsed
	}
	file := &File{Hooks: s.parsed.Hooks, Targets: slices.Clone(s.parsed.Targets)}
	for i := range file.Targets {
		target := &file.Targets[i]
		lines, secretErr := s.readForward(target.Name)
		ca, caErr := s.readForward(target.Name + ".ca.crt")
		if err := errors.Join(secretErr, caErr); err != nil {
			return false, err
		}
		target.Secrets, target.CA = secrets.Values(lines), ca
	}
	s.current.Store(file)
	return changed, nil
}

// readForward takes a missing file for an empty one: a Secret may come after the pod.
func (s *Store) readForward(name string) (string, error) {
	if s.secretsDir == "" {
		return "", nil
	}
	text, err := textfile.Read(filepath.Join(s.secretsDir, "forward", name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}
