package repo_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/test/seeded"
)

func TestEverySpellingHasOneIdentity(t *testing.T) {
	for want, urls := range map[string][]string{
		"github.com/acme/deploy": {
			"https://github.com/acme/deploy", "http://github.com/acme/deploy.git/", "https://user:p@ss@GitHub.com:443/Acme/Deploy.GIT",
			"git@github.com:acme/deploy.git", "git@github.com:/acme/deploy", "ssh://git@ssh.github.com:443/acme/deploy.git",
			"ssh://git@github.com:acme/deploy", "git://github.com/acme/%64eploy", " github.com/acme/deploy?ref=x\n",
		},
		"gitlab.com/acme/team/deploy": {"ssh://git@altssh.gitlab.com:443/acme/team/deploy.git", "git@gitlab.com:2222/acme/team/deploy"},
		"github.com/1234/deploy":      {"git@github.com:1234/deploy.git"},
		"[::1]/acme/deploy":           {"http://[::1]:3000/acme/deploy", "ssh://git@[::1]/acme/deploy"},
		"registry.local/web":          {"registry.local:5000/web", "oci://registry.local/web/"},
		"dev.azure.com/acme/my shop/deploy": {
			"https://acme@dev.azure.com/acme/My%20Shop/_git/deploy", "https://acme.visualstudio.com/My%20Shop/_git/deploy",
			"https://acme.visualstudio.com/DefaultCollection/My Shop/_git/deploy", "git@ssh.dev.azure.com:v3/acme/My%20Shop/deploy",
			"acme@vs-ssh.visualstudio.com:v3/acme/My%20Shop/deploy", "ssh://git@ssh.dev.azure.com/v3/acme/My%20Shop/deploy",
			"https://dev.azure.com/acme/DefaultCollection/My%20Shop/_git/_optimized/deploy",
			"ssh://acme@vs-ssh.visualstudio.com:22/My%20Shop/_ssh/deploy",
		},
		"dev.azure.com/acme/shop/shop":      {"https://dev.azure.com/acme/_git/shop", "https://acme.visualstudio.com/DefaultCollection/_git/shop"},
		"tfs.example.com/tfs/main/shop/web": {"ssh://tfs.example.com:22/tfs/Main/Shop/_git/web"},
	} {
		for _, url := range urls {
			if id, ok := repo.Parse(url); !ok || id.String() != want {
				t.Errorf("Parse(%q) = %q, %v; want %q", url, id, ok, want)
			}
		}
	}
}

func TestTextThatNamesNoRepositoryIsRefused(t *testing.T) {
	for _, text := range []string{"", "deploy", "github.com/", "file:///srv/deploy", "https://h/" + strings.Repeat("a", 3000)} {
		if id, ok := repo.Parse(text); ok {
			t.Errorf("Parse(%.40q) = %q", text, id)
		}
	}
}

func spelling(t *rapid.T, host string, segments []string) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	var path strings.Builder
	for _, letter := range strings.Join(segments, "/") {
		path.WriteString(pick(string(letter), strings.ToUpper(string(letter)), fmt.Sprintf("%%%02x", letter)))
	}
	host = pick("", "ssh.", "altssh.") + pick(host, strings.ToUpper(host))
	ending := pick("", ".git") + pick("", "/")
	return pick(
		"git@"+host+":",
		pick("http", "https", "ssh", "git")+"://"+pick("", "git@", "u:p@")+host+pick("", ":22", ":8443")+"/",
	) + path.String() + ending
}

func TestIdentityDependsOnHostAndPathAlone(t *testing.T) {
	hosts := rapid.SampledFrom([]string{"github.com", "git.example.com"})
	paths := rapid.SliceOfN(rapid.SampledFrom([]string{"acme", "deploy", "deploy-old", "de.ploy", "a_1"}), 2, 3)
	seeded.Check(t, func(t *rapid.T) {
		hostA, pathA, hostB, pathB := hosts.Draw(t, "hostA"), paths.Draw(t, "pathA"), hosts.Draw(t, "hostB"), paths.Draw(t, "pathB")
		a, _ := repo.Parse(spelling(t, hostA, pathA))
		b, _ := repo.Parse(spelling(t, hostB, pathB))
		if want := (repo.ID{Host: hostA, Path: strings.Join(pathA, "/")}); a != want {
			t.Fatalf("got %q, want %q", a, want)
		}
		if same := hostA == hostB && slices.Equal(pathA, pathB); a.Covers(b) != same {
			t.Fatalf("%q covers %q: %v", a, b, !same)
		}
	})
}

func TestPatternsKeepTheirLiteralParts(t *testing.T) {
	github, _ := repo.Parse("https://github.com/acme/deploy")
	azure, _ := repo.Parse("https://dev.azure.com/acme/shop/_git/deploy")
	for id, patterns := range map[repo.ID]map[string]bool{
		github: {
			"…": true, "….git": true, "…/deploy.git": true, "https://…/acme/deploy": true, "git@github.com:…/….git": true,
			"https://github.com:…/acme/de…": true, "…/deploy-old": false, "https://gitlab.com/…": false, "https://github.com/other/…": false,
		},
		azure: {"https://dev.azure.com/…/_git/deploy": true, "…/shop/_git/deploy": true, "https://….visualstudio.com/shop/_git/…": true},
	} {
		for text, want := range patterns {
			if pattern, ok := repo.Parse(text); !ok || pattern.Covers(id) != want {
				t.Errorf("%q (read as %q) covers %q: want %v", text, pattern, id, want)
			}
		}
	}
}

func TestFitsAgreesWithARegularExpression(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		pattern, text := rapid.StringMatching(`[ab…]{0,6}`).Draw(t, "pattern"), rapid.StringMatching(`[ab]{0,6}`).Draw(t, "text")
		want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "…", ".*") + "$").MatchString(text)
		if repo.Fits(pattern, text) != want {
			t.Fatalf("Fits(%q, %q) is not %v", pattern, text, want)
		}
	})
}

func TestAliasesJoinThroughASharedHost(t *testing.T) {
	aliases, err := repo.ParseAliases([]string{"http://Mirror.svc:3000=github.com", "cache.svc=mirror.svc"})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(aliases.Expand([]repo.ID{{Host: "github.com", Path: "a/b"}}))
	if want := "[github.com/a/b mirror.svc/a/b cache.svc/a/b]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, entry := range []string{"mirror.svc", "a=b=c", "*.svc=github.com"} {
		if _, err := repo.ParseAliases([]string{entry}); err == nil {
			t.Errorf("%s was taken for a pair of hosts", entry)
		}
	}
}

func TestAnAliasMayPairPathPrefixes(t *testing.T) {
	aliases, err := repo.ParseAliases([]string{"https://mirror.svc/GitHub/=github.com", "jfrog.io/charts-local=jfrog.io/charts", "git.svc=git.svc/old"})
	if err != nil {
		t.Fatal(err)
	}
	for url, want := range map[string]string{
		"github.com/a/b": "[mirror.svc/github/a/b]", "mirror.svc/github/a/b": "[github.com/a/b]", "mirror.svc/github-old/a/b": "[]",
		"jfrog.io/charts-local/web": "[jfrog.io/charts/web]", "jfrog.io/charts-local": "[jfrog.io/charts]", "git.svc/a": "[git.svc/old/a]",
	} {
		id, _ := repo.Parse(url)
		if got := fmt.Sprint(aliases.Expand([]repo.ID{id})[1:]); got != want {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
}
