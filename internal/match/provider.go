package match

import (
	"cmp"
	"strings"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

// place is where a pullRequest or scmProvider generator looks, as URLs.
type place struct {
	// sender is the name of the scm.Sender that speaks for the provider.
	sender string
	// owner is what an scmProvider lists; repository is what a pullRequest reads.
	owner, repository string
	// organization is the scmProvider's parameter of that name.
	organization string
	allBranches  bool
	subgroups    bool
}

// providerOutput keeps the parameters that name a repository to the provider's host and owner.
func (r *renderer) providerOutput(providers *argocd.Providers, given *scope) (sets []parameters) {
	found, ok := locate(providers, r.locator(given))
	if !ok || !r.spend(16*elementCost) {
		return unknownOutput()
	}
	organizations := []string{found.organization}
	if found.subgroups {
		organizations = append(organizations, found.organization+"/"+repo.Wildcard)
	}
	for _, organization := range organizations {
		p := withKeys("url", "organization", "repository", "repository_id", "branch", "branchNormalized",
			"sha", "short_sha", "short_sha_7", "labels", "values")
		p.values["url"] = value{text: found.owner + "/" + repo.Wildcard, place: true}
		p.values["organization"] = value{text: organization, place: true}
		if found.sender == event.GitLab {
			// A project's number and its path are two names of one repository.
			p.values["repository_id"] = value{text: organization + "/" + repo.Wildcard, place: true}
		}
		sets = append(sets, p)
	}
	return sets
}

// locate translates each provider's own terms.
func locate(providers *argocd.Providers, render func(string) string) (place, bool) {
	at := func(p *argocd.Provider, sender, base, owner string) place {
		name := render(owner)
		owner = base + "/" + name
		return place{sender: sender, owner: owner, repository: owner + "/" + render(p.Repo), organization: name, allBranches: p.AllBranches}
	}
	host := func(p *argocd.Provider, fallback string) string { return repo.Host(cmp.Or(render(p.API), fallback)) }

	switch {
	case providers == nil:
		return place{}, false

	case providers.GitHub != nil:
		p := providers.GitHub
		return at(p, event.GitHub, repo.HostOfAPI(cmp.Or(render(p.API), "github.com")), cmp.Or(p.Organization, p.Owner)), true

	case providers.GitLab != nil:
		p := providers.GitLab
		base := host(p, "gitlab.com")
		found := at(p, event.GitLab, base, p.Group)
		found.repository, found.subgroups = base+"/"+render(p.Project), p.IncludeSubgroups
		if strings.Trim(render(p.Group), "0123456789") == "" {
			// Payloads do not give a group's number, so it may be any group.
			found.owner, found.organization = base+"/"+repo.Wildcard, repo.Wildcard
		}
		return found, true

	case providers.Gitea != nil:
		p := providers.Gitea
		return at(p, event.Gitea, host(p, repo.Wildcard), p.Owner), true

	case providers.Bitbucket != nil:
		p := providers.Bitbucket
		return at(p, event.BitbucketCloud, repo.HostOfAPI(cmp.Or(render(p.API), "bitbucket.org")), p.Owner), true

	case providers.BitbucketServer != nil:
		p := providers.BitbucketServer
		return at(p, event.BitbucketDataCenter, host(p, repo.Wildcard), p.Project), true

	case providers.AzureDevOps != nil:
		// A self-hosted server's path prefix is part of its repositories' identity.
		p := providers.AzureDevOps
		base := strings.TrimSuffix(cmp.Or(render(p.API), "https://dev.azure.com"), "/")
		if strings.HasSuffix(base, ".visualstudio.com") {
			base = "https://dev.azure.com"
		}
		found := at(p, event.AzureDevOps, base, p.Organization+"/"+cmp.Or(p.TeamProject, p.Project))
		found.organization = render(p.Organization)
		return found, true

	case providers.AWSCodeCommit != nil:
		p := providers.AWSCodeCommit
		found := at(p, event.Generic, "git-codecommit."+cmp.Or(render(p.Region), repo.Wildcard)+".amazonaws.com", "v1/repos")
		found.organization = repo.Wildcard
		return found, true

	default:
		return place{}, false
	}
}
