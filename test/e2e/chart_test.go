//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/test/harness"
)

// As people write it for the Argo CD chart.
const pastedIngress = `
ingress:
  enabled: true
  ingressClassName: alb
  hostname: appset-argocd.example.com
  annotations:
    alb.ingress.kubernetes.io/scheme: internet-facing
    alb.ingress.kubernetes.io/target-type: ip
    alb.ingress.kubernetes.io/backend-protocol: HTTPS
    alb.ingress.kubernetes.io/listen-ports: '[{"HTTPS":443}]'
    external-dns.alpha.kubernetes.io/aws-weight: 100
`

func tool(t *testing.T, name, kubeconfig string, args ...string) *exec.Cmd {
	cmd := harness.Command([]string{kubeconfig}, harness.Tool(t, name), args...)
	cmd.Dir = harness.InRepo(".")
	return cmd
}

func valuesFile(t *testing.T, values string) string {
	return harness.WriteFile(t, t.TempDir(), "values.yaml", values)
}

func template(t *testing.T, values string, args ...string) harness.Result {
	return harness.Run(t, tool(t, "helm", noCluster, append([]string{
		"template", "refnudge", "charts/refnudge", "-n", "argocd", "-f", valuesFile(t, values)}, args...)...))
}

// install also checks the pod against the restricted Pod Security level.
func install(t *testing.T, n *harness.Namespace, values string) *corev1.PodSpec {
	t.Helper()
	harness.Output(t, tool(t, "kubectl", n.Kubeconfig(), "label", "namespace", n.Name, "pod-security.kubernetes.io/enforce=restricted"))
	expectText(t, harness.Output(t, tool(t, "helm", n.Kubeconfig(), "install", "refnudge", "charts/refnudge", "-n", n.Name, "-f", values)), "refnudge status")

	pod := &corev1.Pod{Spec: read(t, n, &appsv1.Deployment{}).Spec.Template.Spec}
	pod.Namespace, pod.Name = n.Name, "refnudge"
	harness.Check(t, n.Client.Create(context.Background(), pod, client.DryRunAll))
	return &pod.Spec
}

func read[Object client.Object](t *testing.T, n *harness.Namespace, into Object) Object {
	t.Helper()
	harness.Check(t, n.Client.Get(context.Background(), client.ObjectKey{Namespace: n.Name, Name: "refnudge"}, into))
	return into
}

// runPod does the kubelet's part: the pod's account, environment and files.
func runPod(t *testing.T, n *harness.Namespace, pod *corev1.PodSpec) *harness.Replica {
	t.Helper()
	root := t.TempDir()
	for path, content := range podFiles(t, n, pod) {
		path = filepath.Join(root, path)
		harness.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		harness.WriteFile(t, filepath.Dir(path), filepath.Base(path), content)
	}
	env := []string{n.KubeconfigAs(pod.ServiceAccountName), "REFNUDGE_GITHUB_SECRET="}
	for _, variable := range pod.Containers[0].Env {
		for _, mount := range pod.Containers[0].VolumeMounts {
			if strings.HasPrefix(variable.Value, mount.MountPath) {
				harness.Check(t, os.MkdirAll(filepath.Join(root, mount.MountPath), 0o700))
				variable.Value = filepath.Join(root, variable.Value)
			}
		}
		env = append(env, variable.Name+"="+variable.Value)
	}
	return refnudge.Serve(t, env...)
}

// podFiles returns what the kubelet would mount, by path. It fails where the pod would not start.
func podFiles(t *testing.T, n *harness.Namespace, pod *corev1.PodSpec) map[string]string {
	t.Helper()
	get := func(name string, into client.Object) error {
		return n.Client.Get(context.Background(), client.ObjectKey{Namespace: n.Name, Name: name}, into)
	}
	files := map[string]string{}
	for _, mount := range pod.Containers[0].VolumeMounts {
		volume := pod.Volumes[slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		if volume.ConfigMap != nil {
			var config corev1.ConfigMap
			harness.Check(t, get(volume.ConfigMap.Name, &config))
			for key, value := range config.Data {
				files[mount.MountPath+"/"+key] = value
			}
		}
		if volume.Projected == nil {
			continue
		}
		for _, source := range volume.Projected.Sources {
			var secret corev1.Secret
			harness.Check(t, client.IgnoreNotFound(get(source.Secret.Name, &secret)))
			for _, item := range source.Secret.Items {
				if value, ok := secret.Data[item.Key]; ok {
					files[mount.MountPath+"/"+item.Path] = string(value)
				} else if source.Secret.Optional == nil || !*source.Secret.Optional {
					t.Fatalf("the pod waits for key %s of Secret %s", item.Key, source.Secret.Name)
				}
			}
		}
	}
	return files
}

// patchError tries a merge patch, and returns why it was refused.
func patchError(t *testing.T, kubeconfig, object, change string) string {
	return harness.Run(t, tool(t, "kubectl", kubeconfig, "patch", object, "--dry-run=server", "--type=merge", "-p", change)).Stderr
}

func awaitValidation(t *testing.T, asAccount, set string) {
	t.Helper()
	harness.Eventually(t, "the validating policy is in force", func() bool {
		return strings.Contains(patchError(t, asAccount, set, `{"spec":{"goTemplate":true}}`), "refnudge may change nothing outside metadata")
	})
}

func TestTheChartsAccountCanRefreshAndDoNothingElse(t *testing.T) {
	deploy := harness.RepoURL("deploy")
	n := namespace(t, harness.GitSet("deploy"), harness.Set("plugin", "{plugin: {configMapRef: {name: p}}}"), gitApp("deploy"),
		harness.App("hydrated", "annotations: {note: mine}", `sourceHydrator: {drySource: {repoURL: "`+deploy+`", targetRevision: HEAD, path: dry}, syncSource: {targetBranch: live, path: wet}}`))
	n.PrepareForArgoCD()
	// Without the mutating policy, every step of a set's refresh is the account's own write.
	pod := install(t, n, valuesFile(t, pastedIngress+"mutatingPolicy: {enabled: false}"))

	annotations := read(t, n, &networkingv1.Ingress{}).Annotations
	if annotations["external-dns.alpha.kubernetes.io/aws-weight"] != "100" || annotations["alb.ingress.kubernetes.io/healthcheck-protocol"] != "HTTPS" {
		t.Errorf("the Ingress has %v", annotations)
	}

	asAccount := n.KubeconfigAs("refnudge")
	awaitValidation(t, asAccount, "applicationset/deploy")
	for _, forbidden := range [][2]string{
		{"applicationset/deploy", `{"metadata":{"annotations":{"refnudge/repos":"x"}}}`},
		{"applicationset/deploy", `{"metadata":{"labels":{"a":"b"}}}`},
		{"application/deploy", `{"metadata":{"finalizers":["example.com/hold"]}}`},
		{"application/deploy", `{"operation":{"sync":{}}}`},
		{"application/deploy", `{"status":{"health":{"status":"Healthy"}}}`},
		{"application/hydrated", `{"metadata":{"annotations":{"note":"theirs"}}}`},
		{"application/hydrated", `{"metadata":{"annotations":null}}`},
	} {
		expectText(t, patchError(t, asAccount, forbidden[0], forbidden[1]), "refnudge may change")
	}
	expectText(t, harness.Run(t, tool(t, "kubectl", asAccount, "get", "secret", "argocd-secret")).Stderr, "forbidden")
	n.Patch(harness.SetKind, "deploy", `{"metadata":{"labels":{"others":"may"}}}`)

	replica := runPod(t, n, pod)
	expectText(t, replica.URL, "https://")
	expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK, `"matched":4`)
	expectRefreshed(t, n, harness.AppKind, "deploy", "hydrated")
	expectText(t, n.Annotation(harness.AppKind, "hydrated", harness.Hydrate), "normal")
	n.Delete(harness.SetKind, "plugin")
	finishSequence(t, n, "deploy")
}

func TestTheJournalSurvivesUpgradesAndRollbacks(t *testing.T) {
	for _, apply := range []string{"--server-side=true", "--server-side=false"} {
		t.Run(apply, func(t *testing.T) {
			n := namespace(t)
			run := func(name, kubeconfig string, args ...string) string {
				return harness.Output(t, tool(t, name, kubeconfig, args...))
			}
			run("helm", n.Kubeconfig(), "install", "refnudge", "charts/refnudge", apply)
			asAccount := n.KubeconfigAs("refnudge")
			run("kubectl", asAccount, "patch", "configmap/refnudge-journal", "--type=merge", "-p", `{"data":{"entry":"unfinished"}}`)

			// A new version changes the ConfigMap's labels, so Helm has to write to it.
			dir := t.TempDir()
			run("helm", noCluster, "package", "charts/refnudge", "--version=9.0.0", "--destination", dir)
			for _, step := range [][]string{{"upgrade", "refnudge", filepath.Join(dir, "refnudge-9.0.0.tgz"), apply}, {"rollback", "refnudge", apply}} {
				run("helm", n.Kubeconfig(), step...)
				journal := run("kubectl", asAccount, "get", "configmap/refnudge-journal", "-o", "yaml")
				if !strings.Contains(journal, "entry: unfinished") || strings.Contains(journal, "refnudge-9.0.0") != (step[0] == "upgrade") {
					t.Errorf("after the %s:\n%s", step[0], journal)
				}
			}
		})
	}
}

func TestTheAccountReachesNoConfigMapButItsJournal(t *testing.T) {
	for name, pattern := range map[string]string{"named namespaces": "-team", "a glob": "-t*"} {
		t.Run(name, func(t *testing.T) {
			n := namespace(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}")
			team := cluster.Namespace(t, n.Name+"-team")
			team.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: refnudge-journal}}")
			pod := install(t, n, valuesFile(t, `namespaces: ["`+n.Name+pattern+`"]`))
			if !slices.Contains(pod.Containers[0].Env, corev1.EnvVar{Name: "REFNUDGE_JOURNAL", Value: "refnudge-journal"}) {
				t.Errorf("the environment is %v", pod.Containers[0].Env)
			}
			asAccount := n.KubeconfigAs("refnudge")
			for request, allowed := range map[string]bool{
				"get configmap/refnudge-journal": true, "patch configmap/refnudge-journal": true,
				"update configmap/refnudge-journal": false, "delete configmap/refnudge-journal": false,
				"get configmap/other": false, "patch configmap/other": false, "list configmaps": false, "create configmaps": false,
				"get configmap/refnudge-journal -n " + team.Name: false, "patch configmap/refnudge-journal -n " + team.Name: false,
			} {
				answer := harness.Run(t, tool(t, "kubectl", asAccount, strings.Fields("auth can-i "+request)...))
				if !strings.HasPrefix(answer.Stdout, map[bool]string{true: "yes", false: "no"}[allowed]) {
					t.Errorf("%s: %s%s", request, answer.Stdout, answer.Stderr)
				}
			}
		})
	}
}

func TestEachExampleInstalls(t *testing.T) {
	files, _ := filepath.Glob(harness.InRepo("examples/values/*.yaml"))
	graces := map[string]int64{"alb": 55, "nlb": 145, "gke": 145, "azure-application-gateway": 115, "ingress-nginx": 35, "openshift": 35, "gateway-api": 35}
	if len(files) != len(graces) {
		t.Fatalf("found %q", files)
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		t.Run(name, func(t *testing.T) {
			n := namespace(t)
			if got := *install(t, n, file).TerminationGracePeriodSeconds; got != graces[name] {
				t.Errorf("a grace period of %d s", got)
			}
			status := harness.Run(t, refnudge.Command([]string{n.Kubeconfig()}, "status"))
			expectText(t, status.Stdout, "Pending", "REASON")
		})
	}
}

func TestEveryOptionInstallsTogether(t *testing.T) {
	for name, pattern := range map[string]string{"named namespaces": "-team", "a glob": "-t*"} {
		t.Run(name, func(t *testing.T) {
			n := namespace(t, "{apiVersion: v1, kind: Secret, metadata: {name: hooks}, stringData: {token: "+harness.Secret+"}}")
			team := cluster.Namespace(t, n.Name+"-team")
			team.Apply(gitApp("deploy"))
			pod := install(t, n, valuesFile(t, `
namespaces: ["`+n.Name+pattern+`"]
secrets: {from: {webhook.github.secret: {name: hooks, key: token}}}
hostAliases: [mirror.example.com=github.com]
autoscaling: {enabled: true}
networkPolicy: {enabled: true}
serviceMonitor: {enabled: true, labels: {release: monitoring}}
resources: {limits: {memory: 1.5Gi}}
podAnnotations: {revision: 1000000}
tolerations: [{operator: Exists}]
imagePullSecrets: [{name: registry}]
extraEnv: [{name: REFNUDGE_LOG_LEVEL, value: debug}]
prometheusRule: {enabled: true}
deploymentAnnotations: {reloader.example.com/auto: true}
extraVolumes: [{name: roots, configMap: {name: refnudge-roots}}]
extraVolumeMounts: [{name: roots, mountPath: /etc/roots}]
extraObjects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}-roots"}, data: {ca.crt: pem}}
global: {domain: hook.example.com}
ingress:
  enabled: true
  tls: true
  labels: {public: true}
  extraHosts: [{name: other.example.com, path: /}]
  extraPaths: [{path: /old, pathType: Exact, backend: {service: {name: "{{ .Release.Name }}-old", port: {name: http}}}}]
  extraRules: [{host: rule.example.com}]
  extraTls: [{hosts: [other.example.com], secretName: other}]
`))
			if !slices.Contains(pod.Containers[0].Env, corev1.EnvVar{Name: "GOMEMLIMIT", Value: "1228MiB"}) {
				t.Errorf("the environment is %v", pod.Containers[0].Env)
			}
			if annotations := read(t, n, &appsv1.Deployment{}).Annotations; annotations["reloader.example.com/auto"] != "true" {
				t.Errorf("the Deployment has %v", annotations)
			}
			expectText(t, podFiles(t, n, pod)["/etc/roots/ca.crt"], "pem")
			if spec := read(t, n, &networkingv1.Ingress{}).Spec; len(spec.Rules) != 3 || len(spec.TLS) != 2 ||
				spec.Rules[0].Host != "hook.example.com" || spec.Rules[0].HTTP.Paths[0].Backend.Service.Name != "refnudge-old" {
				t.Errorf("the Ingress is %v", spec)
			}
			expect(t, runPod(t, n, pod).Deliver(harness.PushTo("https://mirror.example.com/acme/deploy", "main")), http.StatusOK)
			expectRefreshed(t, team, harness.AppKind, "deploy")
		})
	}
}

func TestTheChartRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	const codes = pastedIngress + "    alb.ingress.kubernetes.io/success-codes: "
	for values, refusal := range map[string]string{
		codes + "400": "remove alb.ingress.kubernetes.io/success-codes", codes + "'400,404'": "remove", codes + "200,400": "", codes + "200-499": "",
		"replicas: 3": "replicas", "ingress: {host: a}": "host", "secrets: {from: {server.secretkey: {name: a}}}": "no webhook secret",
		"httproute: {enabled: true}": "parentRefs", "{resources: null, podLabels: null, namespaces: null}": "",
		"{ingress: {enabled: true}, service: {annotations: {alb.ingress.kubernetes.io/success-codes: 400}}}": "remove",
		"service: {annotations: {alb.ingress.kubernetes.io/success-codes: 400}}":                             "remove",
		"{route: {enabled: true}, tls: {selfSigned: true}}":                                                  "route.termination",
		"enabled: false":                    "condition: refnudge.enabled",
		"extraObjects: [{kind: ConfigMap}]": "apiVersion",
		"prometheusRule: {enable: true}":    "enable",
		"{commonLabels: null, prometheusRule: null, extraObjects: null, service: {annotations: null}}":     "",
		"{ingress: {enabled: true, ingressClassName: azure-application-gateway}, tls: {selfSigned: true}}": "tls.secretName",
		"route: {enabled: true, termination: reencrypt}":                                                   "tls.secretName",
	} {
		expectRefusal(t, values, refusal)
	}
}

// expectRefusal expects the values to render if refusal is empty.
func expectRefusal(t *testing.T, values, refusal string) {
	t.Helper()
	if result := template(t, values); (result.Code == 0) != (refusal == "") || !strings.Contains(result.Stderr, refusal) {
		t.Errorf("%s: %d %s", values, result.Code, result.Stderr)
	}
}

func TestTheChartsDefaultsAreLeastPrivilege(t *testing.T) {
	t.Parallel()
	rendered := template(t, "").Stdout
	expectText(t, rendered, "ValidatingAdmissionPolicyBinding", "!ClusterRole", "!subPath", "!runAsUser", "!fsGroup", "!REFNUDGE_TLS", "!server.secretkey")
	for _, key := range scm.All().SecretKeys() {
		expectText(t, rendered, "key: "+string(key))
	}
	expectText(t, template(t, "", "--kube-version", "1.29.0").Stdout, "kind: Deployment", "!ValidatingAdmissionPolicy")
	expectText(t, template(t, pastedIngress+"tls: {secretName: mine}").Stdout, "REFNUDGE_TLS_CERT_FILE", "!REFNUDGE_TLS_SELF_SIGNED")
}

func TestEachExampleSpeaksHTTPSToAnHTTPSPod(t *testing.T) {
	t.Parallel()
	const (
		selfSigned, certificate = "tls: {selfSigned: true}\n", "tls: {secretName: mine}\n"
		nlb                     = "service.beta.kubernetes.io/aws-load-balancer-"
	)
	for _, c := range []struct {
		example, values string
		want            []string
	}{
		{"alb", selfSigned, []string{"alb.ingress.kubernetes.io/backend-protocol: HTTPS", "alb.ingress.kubernetes.io/healthcheck-protocol: HTTPS"}},
		{"nlb", selfSigned, []string{nlb + "backend-protocol: ssl", nlb + "healthcheck-protocol: HTTPS"}},
		{"nlb", "service: {annotations: {" + nlb + "backend-protocol: ssl}}", []string{nlb + "healthcheck-protocol: HTTPS"}},
		{"nlb", selfSigned + "service: {annotations: {" + nlb + "healthcheck-port: 8080}}", []string{nlb + "healthcheck-protocol: HTTP\n"}},
		{"gke", selfSigned, []string{`cloud.google.com/app-protocols: '{"webhook":"HTTPS"}'`}},
		{"gke", `service: {annotations: {cloud.google.com/app-protocols: '{"webhook": "HTTPS"}'}}`, nil},
		{"azure-application-gateway", certificate, []string{"appgw.ingress.kubernetes.io/backend-protocol: https"}},
		{"ingress-nginx", selfSigned, []string{"nginx.ingress.kubernetes.io/backend-protocol: HTTPS"}},
		{"openshift", certificate + "route: {termination: reencrypt}", []string{"termination: reencrypt"}},
		{"gateway-api", certificate, []string{"kind: HTTPRoute"}},
	} {
		file := "examples/values/" + c.example + ".yaml"
		expectText(t, template(t, "", "-f", file, "-f", valuesFile(t, c.values)).Stdout, append(c.want, "REFNUDGE_TLS_", "appProtocol: https")...)
		expectText(t, template(t, "", "-f", file).Stdout, "kind: Service", "!REFNUDGE_TLS_", "!app-protocols", "!backend-protocol", "!protocol: HTTPS")
	}
}

func TestAParentChartSwitchesTheChartOnAndOff(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	harness.WriteFile(t, parent, "Chart.yaml", `{apiVersion: v2, name: platform, version: 1.0.0,
  dependencies: [{name: refnudge, version: "*", condition: refnudge.enabled}]}`)
	harness.Check(t, os.CopyFS(filepath.Join(parent, "charts/refnudge"), os.DirFS(harness.InRepo("charts/refnudge"))))
	render := func(values string) string {
		return harness.Output(t, tool(t, "helm", noCluster, "template", "platform", parent, "--set", values))
	}
	expectText(t, render("refnudge.enabled=true,refnudge.prometheusRule.enabled=true"), "name: platform-refnudge", "alert: RefnudgeDown")
	expectText(t, render("refnudge.enabled=false"), "!kind:")
}

func TestCommonLabelsReachEveryObjectAndNoSelector(t *testing.T) {
	t.Parallel()
	result := template(t, twoHooks+pastedIngress+`
commonLabels: {cost-center: 1000000, tier: common, app.kubernetes.io/name: other}
service: {labels: {tier: own}}
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
`, "--kube-version", "1.36.0")
	expectText(t, result.Stdout, "kind: MutatingAdmissionPolicy", "tier: own", "!app.kubernetes.io/name: other")
	objects := harness.Parse(t, result.Stdout)
	for _, object := range objects {
		if object.GetLabels()["cost-center"] != "1000000" {
			t.Errorf("%s %s has %v", object.GetKind(), object.GetName(), object.GetLabels())
		}
	}
	if count := strings.Count(result.Stdout, "cost-center"); count != len(objects)+1 {
		t.Errorf("the label occurs %d times in %d objects and one pod", count, len(objects))
	}
}

func TestThePrometheusObjectsHoldTheAlertsAndTheRelabelings(t *testing.T) {
	t.Parallel()
	alerts, err := os.ReadFile(harness.InRepo("deploy/monitoring/alerts.yaml"))
	harness.Check(t, err)
	rule := harness.Parse(t, template(t, otherObjects, "--show-only", "templates/prometheusrule.yaml").Stdout)[0]
	spec, _, _ := unstructured.NestedMap(rule.Object, "spec")
	if diff := cmp.Diff(harness.Parse(t, string(alerts))[0].Object, spec); diff != "" {
		t.Error(diff)
	}
	expectText(t, template(t, otherObjects).Stdout, "metricRelabelings:\n        - action: drop", "relabelings:\n        - action: replace")
}
