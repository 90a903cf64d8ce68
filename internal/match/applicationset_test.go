package match_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

func generator(g string) string   { return "generators: [" + g + "]" }
func goGenerator(g string) string { return "goTemplate: true, " + generator(g) }
func git(url, revision string) string {
	return fmt.Sprintf("{git: {repoURL: %q, revision: %q}}", url, revision)
}
func matrix(first, second string) string {
	return "{matrix: {generators: [" + first + ", " + second + "]}}"
}
func list(elements string) string { return "{list: {elements: [" + elements + "]}}" }

func TestPullRequestGenerators(t *testing.T) {
	of := func(provider string) string { return generator("{pullRequest: {" + provider + "}}") }
	checkRules(t, argocd.ApplicationSet, []rule{
		{name: "github", spec: of("github: {owner: Acme, repo: deploy}"),
			yes: events{pull(deploy), changed(event.Existence)},
			no:  events{pull(deploy + "-old"), pull("ghe.example.com/acme/deploy"), branch(deploy, "main"), changed(event.DefaultBranch)}},
		{name: "GitHub Enterprise", spec: of(`github: {owner: acme, repo: deploy, api: "https://api.example.com/api/v3"}`),
			yes: events{pull("api.example.com/acme/deploy")}, no: events{pull(deploy), pull("example.com/acme/deploy")}},
		{name: "ghe.com", spec: of(`github: {owner: acme, repo: deploy, api: "https://api.acme.ghe.com/"}`), yes: events{pull("acme.ghe.com/acme/deploy")}},
		{name: "gitlab by id", spec: of(`gitlab: {project: "7"}`),
			yes: events{pull("gitlab.com/a/b gitlab.com/7")}, no: events{pull("gitlab.com/a/b gitlab.com/77"), pull("git.example.com/7")}},
		{name: "gitlab by path", spec: of(`gitlab: {project: a%2Fb/c, api: "https://git.example.com/"}`), yes: events{pull("git.example.com/a/b/c")}},
		{name: "gitea", spec: of(`gitea: {owner: a, repo: b, api: "http://gitea.svc:3000/"}`), yes: events{pull("gitea.svc/a/b")}, no: events{pull("gitea.com/a/b")}},
		{name: "bitbucket", spec: of(`bitbucket: {owner: a, repo: b, api: "https://api.bitbucket.org/2.0"}`), yes: events{pull("bitbucket.org/a/b")}},
		{name: "bitbucketServer", spec: of(`bitbucketServer: {project: OPS, repo: b, api: "https://bb.example.com/bitbucket/rest"}`),
			yes: events{pull("bb.example.com/ops/b")}},
		{name: "azuredevops", spec: of("azuredevops: {organization: acme, project: Shop, repo: web}"),
			yes: events{pull("acme.visualstudio.com/Shop/_git/web")}, no: events{pull("dev.azure.com/other/Shop/_git/web")}},
		{name: "Azure DevOps Server", spec: of(`azuredevops: {organization: Main, project: Shop, repo: web, api: "https://tfs.example.com/tfs/"}`),
			yes: events{pull("tfs.example.com/tfs/Main/Shop/_git/web")}},
	})
}

func TestSCMProviderGenerators(t *testing.T) {
	of := func(provider string) string { return generator("{scmProvider: {" + provider + "}}") }
	hostless := &event.Event{Sender: "gitlab", Kind: event.Repository, Repos: []repo.ID{{Path: "acme/new"}}}
	checkRules(t, argocd.ApplicationSet, []rule{
		{name: "github", spec: of("github: {organization: acme}"),
			yes: events{branch(deploy, "main"), changed(event.Details)},
			no:  events{branch(deploy, "dev"), tag(deploy, "main"), pull(deploy), branch("github.com/acme-old/x", "main"), hostless}},
		{name: "allBranches", spec: of("github: {organization: acme, allBranches: true}"), yes: events{branch(deploy, "dev")}, no: events{tag(deploy, "v1")}},
		{name: "gitlab", spec: of("gitlab: {group: acme}"), yes: events{branch("gitlab.com/acme/x", "main"), hostless}, no: events{branch("gitlab.com/acme/sub/x", "main")}},
		{name: "subgroups", spec: of("gitlab: {group: acme, includeSubgroups: true}"), yes: events{branch("gitlab.com/acme/sub/x", "main")}},
		{name: "a group's number", spec: of(`gitlab: {group: "12"}`), yes: events{branch("gitlab.com/any/sub/x", "main")}, no: events{branch(deploy, "main")}},
		{name: "gitea", spec: of(`gitea: {owner: a, api: "https://gitea.com"}`), yes: events{branch("gitea.com/a/x", "main")}},
		{name: "bitbucket", spec: of("bitbucket: {owner: a}"), yes: events{branch("bitbucket.org/a/x", "main")}},
		{name: "bitbucketServer", spec: of(`bitbucketServer: {project: SCM, api: "https://bb.example.com"}`),
			yes: events{branch("bb.example.com/scm/x", "main")}, no: events{branch("bb.example.com/scm/ops/x", "main")}},
		{name: "azureDevOps", spec: of("azureDevOps: {organization: acme, teamProject: shop}"),
			yes: events{branch("dev.azure.com/acme/shop/_git/x", "main")}, no: events{branch("dev.azure.com/acme/other/_git/x", "main")}},
		{name: "awsCodeCommit", spec: of("awsCodeCommit: {}"), yes: events{branch("git-codecommit.eu-west-1.amazonaws.com/v1/repos/x", "main")}},
	})
}

func TestCombinedGenerators(t *testing.T) {
	const acme, clusters = "https://github.com/acme/", "{clusters: {}}"
	two := list("{repo: deploy, env: dev}, {repo: web, env: prod}")
	rendered := rule{
		yes: events{branch(deploy, "env/dev"), branch(acme+"web", "env/prod")},
		no:  events{branch(deploy, "env/prod"), branch(acme+"api", "env/dev")},
	}
	with := func(name, spec string) rule { return rule{name: name, spec: spec, yes: rendered.yes, no: rendered.no} }
	plain := git(acme+"{{ repo }}.git", "env/{{env}}")

	checkRules(t, argocd.ApplicationSet, []rule{
		with("placeholders", generator(matrix(two, plain))),
		with("Go templates", goGenerator(matrix(two, git(acme+"{{ .repo }}", "env/{{- .env -}}")))),
		with("elementsYaml", generator(matrix(`{list: {elementsYaml: "[{repo: deploy, env: dev}, {repo: web, env: prod}]"}}`, plain))),
		with("a matrix first", generator(matrix(matrix(clusters, two), plain))),
		with("a matrix second", generator(matrix(two, matrix(clusters, plain)))),
		with("a merge second", generator(matrix(two, "{merge: {generators: ["+clusters+", "+plain+"]}}"))),
		with("a matrix in a merge", generator("{merge: {generators: ["+matrix(two, plain)+"]}}")),
		with("a merge first", generator(matrix("{merge: {mergeKeys: [repo], generators: ["+
			list("{repo: deploy, env: dev}, {repo: web, env: dev}")+", "+list("{repo: web, env: prod}, {repo: api, env: dev}")+"]}}", plain))),
		{name: "nested values", spec: generator(matrix(list("{values: {env: dev}}"), git(deploy, "{{values.env}}"))),
			yes: events{branch(deploy, "dev")}, no: events{branch(deploy, "main")}},
		{name: "a range from a list", spec: generator(matrix(list(`{v: "1.*"}`), git(deploy, "{{v}}"))),
			yes: events{tag(deploy, "v1.2.0")}, no: events{branch(deploy, "1.old")}},
		{name: "a pull request from a list", spec: generator(matrix(two, `{pullRequest: {github: {owner: acme, repo: "{{repo}}"}}}`)),
			yes: events{pull(acme + "web")}, no: events{pull(acme + "api")}},
		{name: "the first child", spec: generator(matrix(git(deploy, "HEAD"), clusters)), yes: events{branch(deploy, "main")}},
		{name: "wildcards keep their literal parts", spec: generator(matrix(clusters, git(acme+"{{name}}-config.git", "env/{{name}}"))),
			yes: events{branch(acme+"eu-config", "env/eu")},
			no:  events{branch(acme+"eu", "env/eu"), branch(acme+"eu-config", "main"), branch("github.com/other/eu-config", "env/eu")}},
		{name: "all wild", spec: generator(matrix(clusters, git("{{url}}", "{{branch}}"))), yes: events{tag("any.example/a/b", "x")}, no: events{pull(deploy)}},
		{name: "a wild range", spec: generator(matrix(clusters, git(deploy, "~{{version}}"))), yes: events{tag(deploy, "v4.1.0")}, no: events{branch(deploy, "main")}},
		{name: "a version that may be a range", spec: generator(matrix(clusters, git(deploy, "1.{{minor}}"))), yes: events{tag(deploy, "v1.4.0")}},
		{name: "a list from elsewhere", spec: goGenerator(matrix(clusters, matrix(`{list: {elementsYaml: "{{ .x | toJson }}"}}`, git(deploy, "env/{{.env}}")))),
			yes: events{branch(deploy, "env/any")}, no: events{branch(deploy, "main")}},
		{name: "a merge with unknown overrides", spec: generator(matrix("{merge: {mergeKeys: [repo], generators: ["+two+", "+clusters+"]}}", plain)),
			yes: events{branch(deploy, "env/any")}},
		{name: "files may override a list's defaults",
			spec: goGenerator(matrix(matrix(`{git: {repoURL: "`+acme+`web", files: [{path: a}]}}`, two), git(deploy, "env/{{.env}}"))),
			yes:  events{branch(deploy, "env/any")}, no: events{branch(deploy, "main")}},
		{name: "the first child wins", spec: goGenerator(matrix(matrix(clusters, list("{values: {env: dev}}")), git(deploy, "{{.values.env}}"))),
			yes: events{branch(deploy, "any")}},
		{name: "the outer matrix renders first", spec: goGenerator(matrix(list("{env: dev}"), matrix(list("{env: prod}"), git(deploy, "{{.env}}")))),
			yes: events{branch(deploy, "dev")}, no: events{branch(deploy, "prod")}},
		{name: "a selector may discard an override", spec: generator(matrix("{merge: {mergeKeys: [repo], generators: ["+two+
			", {list: {elements: [{repo: deploy, env: prod}]}, selector: {matchLabels: {a: b}}}]}}", plain)), yes: events{branch(deploy, "env/dev")}},
		{name: "false is empty", spec: goGenerator(matrix(list("{env: false}"), git(deploy, `{{ .env | default "dev" }}`))), yes: events{branch(deploy, "dev")}},
		{name: "a malformed generator spares the rest", spec: generator("{matrix: {generators: 3}}, {git: []}, " + git(deploy, "HEAD")), yes: events{branch(deploy, "main")}},
		{name: "plugin", spec: generator("{plugin: {configMapRef: {name: p}}}"),
			yes: events{tag(deploy, "v1"), pull(deploy)}, no: events{image(deploy, "v1"), changed(event.Existence)}},
		{name: "no repository", spec: generator(two + ", " + clusters), no: events{branch(deploy, "main")}},
	})
}

func TestAGeneratorThatAProviderFeedsStaysWithItsOwner(t *testing.T) {
	fed := func(provider, second string) string { return matrix("{scmProvider: {"+provider+"}}", second) }
	var rules []rule
	for provider, owner := range map[string]string{
		"github: {organization: acme}":                                   "github.com/acme",
		"gitlab: {group: acme, includeSubgroups: true}":                  "gitlab.com/acme/sub",
		`gitea: {owner: acme, api: "https://gitea.com"}`:                 "gitea.com/acme",
		"bitbucket: {owner: acme}":                                       "bitbucket.org/acme",
		`bitbucketServer: {project: ACME, api: "https://b.example.com"}`: "b.example.com/acme",
		"azureDevOps: {organization: acme, teamProject: shop}":           "dev.azure.com/acme/shop",
	} {
		host, _, _ := strings.Cut(owner, "/")
		for _, spec := range []string{
			generator(fed(provider, git("{{url}}", "dev"))),
			goGenerator(fed(provider, git(`{{ .url | trimSuffix ".git" }}`, "dev"))),
			goGenerator(fed(provider, git("git@"+host+":{{ .organization }}/{{ .repository }}.git", "dev"))),
		} {
			rules = append(rules, rule{name: spec, spec: spec, yes: events{branch(owner+"/x", "dev")},
				no: events{branch(host+"/acme-old/x", "dev"), branch("other.example/acme/x", "dev")}})
		}
	}
	checkRules(t, argocd.ApplicationSet, append(rules,
		rule{name: "pull requests", spec: generator(fed("github: {organization: acme}", `{pullRequest: {github: {owner: "{{organization}}", repo: "{{repository}}"}}}`)),
			yes: events{pull(deploy)}, no: events{pull("github.com/other/deploy")}},
		rule{name: "merge requests by id", spec: generator(fed("gitlab: {group: acme}", `{pullRequest: {gitlab: {project: "{{repository_id}}"}}}`)),
			yes: events{pull("gitlab.com/acme/x gitlab.com/7")}, no: events{pull("gitlab.com/other/x gitlab.com/8")}},
		rule{name: "a URL from elsewhere", spec: generator(fed("github: {organization: acme}", git("{{values.url}}", "{{organization}}"))),
			yes: events{branch("other.example/a/b", "Acme")}},
	))
}

func TestGoTemplatesRenderOnlyWhatIsSafe(t *testing.T) {
	growth := strings.Repeat(` | replace "" "xxxxxxxx"`, 40)
	for template, want := range map[string]string{
		`{{ .env | lower | trimPrefix "env-" }}`:       "dev",
		`{{ upper (trunc 3 .env) }}`:                   "ENV",
		`{{ .env | replace "-" "/" | base }}`:          "Dev",
		`{{ trunc -3 .env }}{{ trunc -9 .env }}`:       "DevEnv-Dev",
		`{{ trimAll "Ev" .env | trunc 99 }}`:           "nv-De",
		`{{ trim " a/b/c " | dir | trimSuffix "/b" }}`: "a",
		`{{ .missing | default "main" }}`:              "main",
		`{{ .env | default "main" }}`:                  "Env-Dev",
		`{{ index .deep "a-b" }}/{{ .deep.n }}`:        "c/…",
		`a-{{ .missing }}`:                             "a-…",
		`a-{{ .deep }}`:                                "a-…",
		`a-{{ randAlpha 4 }}-b`:                        "a-…-b",
		"a-{{ `{{ .x }}-{{ .y }}` }}-b":                "a-…-b",
		`a-{{ lower }}`:                                "a-…",
		`a-{{ if .env }}x{{ end }}`:                    "a-…",
		`a-{{ range until 1000000000 }}{{end}}`:        "a-…",
		`a-{{ printf "%999999d" 1 }}`:                  "a-…",
		`{{ .env` + growth + ` }}`:                     "…",
		`a-{{ .env `:                                   "…",
	} {
		set := object(t, argocd.ApplicationSet, "it", "", goGenerator(matrix(list(`{env: Env-Dev, deep: {a-b: c, "n": 3}}`), git(deploy, template))))
		if got := matchOne(set, branch(deploy, "other")).Decisions[0].Reason(); !strings.HasSuffix(got, "follows `"+want+"`") {
			t.Errorf("%.60s: got %q, want %q", template, got, want)
		}
	}
}

func TestAHugeMatrixFallsBackToWildcards(t *testing.T) {
	many := func(key string) string {
		var elements []string
		for i := range 1000 {
			elements = append(elements, fmt.Sprintf(`{%s: "%d"}`, key, i))
		}
		return list(strings.Join(elements, ","))
	}
	checkRules(t, argocd.ApplicationSet, []rule{{
		name: "a million", spec: generator(matrix(matrix(many("a"), many("b")), git(deploy, "env/{{a}}-{{b}}"))),
		yes: events{branch(deploy, "env/999-999")}, no: events{branch(deploy, "main")},
	}})
}

func TestAnnotationsNarrowASet(t *testing.T) {
	const web = "https://github.com/acme/web"
	repos := `refnudge/repos: "git@github.com:acme/deploy.git, https://gitlab.com/team/*\nshop/cart"`
	checkRules(t, argocd.ApplicationSet, []rule{
		{name: "a plugin", annotations: repos, spec: generator("{plugin: {}}"),
			yes: events{pull(deploy), branch("gitlab.com/team/x", "dev"), branch("any.example/shop/cart", "dev")}, no: events{pull(web)}},
		{name: "a wildcard must still fit", annotations: repos, spec: generator(matrix("{clusters: {}}", git("https://github.com/{{repo}}", "HEAD"))),
			yes: events{branch(deploy, "main")}, no: events{branch(web, "main"), branch("gitlab.com/team/x", "main"), branch(deploy, "dev")}},
		{name: "each may use another of the payload's URLs", annotations: repos, spec: generator(matrix("{clusters: {}}", git("git@git.example.com:acme/{{name}}", "HEAD"))),
			yes: events{branch(deploy+" git@git.example.com:acme/deploy", "main")}, no: events{branch(web+" git@git.example.com:acme/web", "main")}},
		{name: "an owner may look like a host", annotations: `refnudge/repos: "team-*/deploy, jo.doe/web, example.com/api"`, spec: generator("{plugin: {}}"),
			yes: events{pull("github.com/team-a/deploy"), pull("github.com/jo.doe/web"), pull("example.com/api")}, no: events{pull(deploy), pull(web)}},
		{name: "a literal is left alone", annotations: repos, spec: generator(git(web, "HEAD")), yes: events{branch(web, "main")}},
		{name: "paths", annotations: `refnudge/paths: "apps; /clusters/*.json"`, spec: generator(git(deploy, "HEAD")),
			yes: events{touching("apps/a/b"), touching("clusters/eu.json"), touching()}, no: events{touching("README.md")}},
	})
}
