package scm

import (
	"cmp"
	"strings"

	"github.com/refnudge/refnudge/internal/event"
)

// ecr also acknowledges whatever else an EventBridge rule sends, so it comes after codeCommit.
func ecr() *Sender {
	return registry(&Sender{
		Name: "ecr",
		eventOf: func(d *Delivery) string {
			recognised := (d.has("source") && d.has("detail-type")) || d.headerStarts("User-Agent", "Amazon/EventBridge")
			return nameIf(recognised, cmp.Or(d.text("detail-type"), "unknown"))
		},
		decode: decodeECR,
	})
}

type ecrPayload struct {
	Account string `json:"account"`
	Region  string `json:"region"`
	Detail  struct {
		Result     string `json:"result"`
		Repository string `json:"repository-name"`
		Tag        string `json:"image-tag"`
	} `json:"detail"`
}

func decodeECR(d *Delivery, name string) (draft, error) {
	if name != "ECR Image Action" && name != "ECR Replication Action" {
		return unused(name)
	}
	return decodeAs(d, func(p *ecrPayload) draft {
		e := draft{Kind: event.Artifact}
		if p.Detail.Result != "SUCCESS" {
			e.Ignored = "the action did not succeed"
		}
		e.addArtifact(d, p.Detail.Repository, p.Detail.Tag, rootOf(awsHost(p.Account+".dkr.ecr", p.Region)))
		return e
	})
}

func awsHost(service, region string) string {
	host := service + "." + region + ".amazonaws.com"
	if strings.HasPrefix(region, "cn-") {
		return host + ".cn"
	}
	return host
}
