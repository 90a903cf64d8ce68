package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/internal/scm"
)

// fullHashLength is that of SHA-1. Shorter hexadecimal text may be a tag, such as 20260102.
const fullHashLength = 40

// checkPush refuses a push, as flags describe it, that no Git host would send.
func checkPush(push scm.GenericPayload, warn func(string)) (scm.GenericPayload, error) {
	files, err := changedFiles(push.Files)
	push.Files = files
	return push, cmp.Or(checkRepository(push.Repository), checkRef(push, warn), err)
}

// checkRepository does not repeat the address, which may hold a password.
func checkRepository(address string) error {
	const example = ", such as https://github.com/acme/deploy"
	id, ok := repo.Parse(address)
	if !ok {
		return errors.New("--repo is not a repository's URL" + example)
	}
	// A scheme, a port or git@host: marks a host. Without them acme/deploy has only an owner.
	first, _, _ := strings.Cut(address, "/")
	if !strings.Contains(first, ":") && !strings.Contains(strings.Trim(id.Host, "."), ".") && id.Host != "localhost" {
		return errors.New("--repo names no host: give the whole URL" + example)
	}
	return nil
}

func checkRef(push scm.GenericPayload, warn func(string)) error {
	// An image's tag is often a commit's hash.
	isHash := event.ParseCommit(push.Ref) != "" && !strings.HasPrefix(push.Repository, "oci://")
	switch name := event.ParseRef(push.Ref).Name; {
	case name == "" || name == "HEAD" || strings.ContainsFunc(name, unicode.IsSpace):
		return fmt.Errorf("--ref %q is no branch or tag: give a name such as main", push.Ref)
	case isHash && len(name) >= fullHashLength:
		return errors.New("--ref is a commit's hash: give the branch or tag, and the hash as --commit")
	case isHash:
		warn("--ref is taken as the name of a branch or tag; a commit's hash belongs in --commit")
	}
	return nil
}

// changedFiles reads the values of --file, which may be lists with commas or line breaks.
func changedFiles(values []string) (files []string, err error) {
	for _, line := range values {
		for value := range strings.SplitSeq(strings.TrimSpace(line), "\n") {
			value = strings.TrimSpace(value)
			if file := path.Clean(value); file == "." || !fs.ValidPath(file) {
				return nil, fmt.Errorf("--file %q is not a path from the repository's root, such as apps/web/values.yaml", value)
			}
			// A file's name may hold a comma, so the whole counts too, lest its refresh be lost.
			for _, file := range slices.Compact(append(strings.Split(value, ","), value)) {
				if file = strings.TrimSpace(file); file != "" {
					files = append(files, path.Clean(file))
				}
			}
		}
	}
	return files, nil
}
