package scm

import (
	"cmp"
	"strconv"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

// codeCommit is a Git host, but comes through EventBridge as ECR does.
func codeCommit() *Sender {
	return registry(&Sender{
		Name: "codecommit",
		eventOf: func(d *Delivery) string {
			return nameIf(d.text("source") == "aws.codecommit", cmp.Or(d.text("detail-type"), "unknown"))
		},
		decode: decodeCodeCommit,
	})
}

type codeCommitPayload struct {
	Region string `json:"region"`
	Detail struct {
		Event      string `json:"event"`
		Repository string `json:"repositoryName"`
		Ref        string `json:"referenceFullName"`
		Before     string `json:"oldCommitId"`
		After      string `json:"commitId"`

		Repositories []string `json:"repositoryNames"`
		Number       string   `json:"pullRequestId"`
		Head         string   `json:"sourceCommit"`
	} `json:"detail"`
}

func decodeCodeCommit(d *Delivery, name string) (draft, error) {
	switch name {
	case "CodeCommit Repository State Change":
		return decodeAs(d, codeCommitPush)
	case "CodeCommit Pull Request State Change":
		return decodeAs(d, func(p *codeCommitPayload) draft {
			number, _ := strconv.ParseInt(p.Detail.Number, 10, 32)
			return pullRequest(number, p.Detail.Event, p.Detail.Head).aboutCodeCommit(p.Region, p.Detail.Repositories...)
		})
	default:
		return unused(name)
	}
}

func codeCommitPush(p *codeCommitPayload) draft {
	moved := move{before: p.Detail.Before, after: p.Detail.After}
	if p.Detail.Event == "referenceDeleted" {
		moved.after = ""
	}
	e := draft{Kind: event.Push, Refs: []event.Ref{moved.of(event.ParseRef(p.Detail.Ref))}}
	return e.aboutCodeCommit(p.Region, p.Detail.Repository)
}

func (e draft) aboutCodeCommit(region string, names ...string) draft {
	host := repo.Host(awsHost("git-codecommit", region))
	for _, name := range names {
		if name != "" && region != "" {
			e.nameByPath(host, "v1/repos/"+name)
		}
	}
	return e
}
