package argocd

import "github.com/go-json-experiment/json/jsontext"

// Spec has the fields of both kinds; those of the other kind stay empty.
type Spec struct {
	GoTemplate bool
	Generators []Generator

	Source         *Source
	Sources        []Source
	SourceHydrator *Hydrator
	SyncPolicy     struct{ Automated *struct{ Enabled *bool } }
}

func (s *Spec) syncsItself() bool {
	automated := s.SyncPolicy.Automated
	return automated != nil && (automated.Enabled == nil || *automated.Enabled)
}

// Source is where an Application's manifests come from.
type Source struct {
	RepoURL, TargetRevision, TagPrefix, Path, Chart string
	// Ref is the name under which it lends files to the other sources.
	Ref  string
	Helm struct{ ValueFiles []string }
}

// Hydrator renders a dry source into a branch, from which the Application syncs.
type Hydrator struct {
	DrySource  Source
	SyncSource struct{ RepoURL, TargetBranch, Path string }
}

// Generator has one kind set, or none if it is of a kind that is not read.
type Generator struct {
	Git                      *GitGenerator
	PullRequest, SCMProvider *Providers
	Plugin, Clusters         *struct{}
	List                     *ListGenerator
	Matrix, Merge            *Combination
	// Selector may discard any of the results.
	Selector *struct{}
}

// GitGenerator reads directories or files of one revision.
type GitGenerator struct {
	RepoURL, Revision string
	Files             []struct{}
}

// ListGenerator has its parameters written out.
type ListGenerator struct {
	Elements     []jsontext.Value
	ElementsYAML string
}

// Combination is a matrix or a merge.
type Combination struct {
	Generators []Generator
	MergeKeys  []string
}

// Providers is a pullRequest or scmProvider generator, with one field set.
type Providers struct {
	GitHub, GitLab, Gitea, Bitbucket, BitbucketServer, AzureDevOps, AWSCodeCommit *Provider
}

// Provider has every field by which a provider names a repository or its owner.
type Provider struct {
	API, Region                                            string
	Organization, Owner, Group, Project, TeamProject, Repo string
	AllBranches, IncludeSubgroups                          bool
}
