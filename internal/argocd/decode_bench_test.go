package argocd_test

import (
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/argocd"
)

func BenchmarkDecodingA16KBApplication(b *testing.B) {
	const resource = `{"group":"apps","health":{"status":"Healthy"},"kind":"Deployment","name":"checkout-api","namespace":"shop","status":"Synced","version":"v1"}`
	const source = `{"helm":{"valueFiles":["values.yaml","prod.yaml"]},"path":"apps/shop","repoURL":"https://github.com/acme/deploy","targetRevision":"main"}`
	resources := "[" + strings.Repeat(resource+",", 50) + resource + "]"
	data := []byte(`{"apiVersion":"argoproj.io/v1alpha1","kind":"Application","metadata":{"annotations":{"note":"a"},"labels":{"team":"shop"},` +
		`"managedFields":[{"fieldsV1":{` + strings.Repeat(`"f:spec":{".":{},"f:source":{}},`, 30) + `".":{}}}],"name":"shop","namespace":"argocd","resourceVersion":"12"},` +
		`"spec":{"destination":{"name":"in-cluster"},"project":"default","source":` + source + `,"syncPolicy":{"automated":{}}},` +
		`"status":{"health":{"status":"Healthy"},"operationState":{"phase":"Succeeded","syncResult":{"resources":` + resources + `}},"resources":` + resources +
		`,"sync":{"comparedTo":{"source":` + source + `},"revision":"0123456789012345678901234567890123456789","status":"Synced"}}}`)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if object := argocd.Decode(argocd.Application, data); object.Problem != nil {
			b.Fatal(object.Problem)
		}
	}
}
