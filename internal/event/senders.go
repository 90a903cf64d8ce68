package event

// The senders' names, as Event.Sender holds them.
const (
	GitHub              = "github"
	GitLab              = "gitlab"
	Gitea               = "gitea"
	BitbucketCloud      = "bitbucket-cloud"
	BitbucketDataCenter = "bitbucket-datacenter"
	AzureDevOps         = "azure-devops"
	Generic             = "generic"
)
