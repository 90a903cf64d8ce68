package secrets

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/textfile"
)

// Store holds the current secrets, from a directory and the environment.
type Store struct {
	dir string
	// isHook is set for a named hook's, to which the environment does not apply.
	isHook  bool
	keys    []Key
	log     *zap.Logger
	current atomic.Pointer[Set]
	// sources and failures are what was last seen, so that only changes are logged.
	sources  map[Key]string
	failures map[Key]bool
	started  bool
}

// NewStore reads the keys from dir, which may be empty, and the environment.
func NewStore(dir string, keys []Key, log *zap.Logger) *Store {
	return (&Store{dir: dir, keys: keys, log: log}).start()
}

// HookDir is where a named hook's secrets are, or empty if there is no directory of secrets.
func HookDir(dir, hook string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, "hooks", hook)
}

// NewHookStore reads a named hook's keys, from its own part of dir alone.
func NewHookStore(dir, hook string, keys []Key, log *zap.Logger) *Store {
	return (&Store{dir: HookDir(dir, hook), isHook: true, keys: keys, log: log.With(zap.String("hook", hook))}).start()
}

func (s *Store) start() *Store {
	s.sources, s.failures = map[Key]string{}, map[Key]bool{}
	s.current.Store(&Set{})
	s.Reload()
	s.started = true
	return s
}

// Current returns the secrets as last read.
func (s *Store) Current() Set { return *s.current.Load() }

// Watch reloads the secrets until ctx ends.
func (s *Store) Watch(ctx context.Context) {
	if s.dir != "" {
		Poll(ctx, s.Reload)
	}
}

// Reload reads the secrets again. Calls must not overlap.
func (s *Store) Reload() {
	mayExist := s.list()
	set := maps.Clone(s.Current())
	for _, key := range s.keys {
		source, err := s.read(key, mayExist(key))
		failedBefore := s.failures[key]
		s.failures[key] = err != nil
		switch {
		case err != nil && !failedBefore:
			s.log.Error("cannot read a secret; its last value stays in use", zap.String("key", string(key)), zap.Error(err))
			values := set[key].Values
			if !s.started {
				values, _ = parse(source)
			}
			set[key] = Secret{Values: values, Unusable: true}
		case err == nil && (failedBefore || source != s.sources[key]):
			s.sources[key] = source
			set[key] = s.accept(key, source)
		}
	}
	s.current.Store(&set)
}

// list spares trying every key of every hook. If it fails, each read will say why.
func (s *Store) list() (mayExist func(Key) bool) {
	entries, err := os.ReadDir(s.dir)
	failed := err != nil && !errors.Is(err, fs.ErrNotExist)
	return func(key Key) bool {
		return failed || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == string(key) })
	}
}

func (s *Store) read(key Key, mayExist bool) (source string, err error) {
	if !s.isHook {
		source = os.Getenv(key.EnvVar())
	}
	if !mayExist {
		return source, nil
	}
	text, err := textfile.Read(filepath.Join(s.dir, string(key)))
	if errors.Is(err, fs.ErrNotExist) {
		return source, nil
	}
	return source + "\n" + string(text), err
}

func (s *Store) accept(key Key, source string) Secret {
	values, references := parse(source)
	for _, reference := range references {
		s.log.Error("a secret is an Argo CD reference, which is never accepted: mount "+whatToMount(reference)+" as "+string(key),
			zap.String("key", string(key)))
	}
	if s.started {
		s.log.Info("secret reloaded", zap.String("key", string(key)), zap.Int("values", len(values)))
	}
	return Secret{Values: values, Unusable: len(references) > 0}
}
