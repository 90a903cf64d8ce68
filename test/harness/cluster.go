package harness

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Cluster is a real kube-apiserver and etcd, with no controllers.
type Cluster struct {
	Config *rest.Config
	Client client.WithWatch
}

// StartCluster starts a cluster with the given CRD files installed.
func StartCluster(t T, crds ...string) *Cluster {
	t.Helper()
	log.SetLogger(logr.Discard())
	environment := &envtest.Environment{
		BinaryAssetsDirectory:    InRepo(".tools/bin"),
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: 2 * time.Minute,
	}
	// Left to itself it would advertise the machine's own address.
	environment.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	// MutatingAdmissionPolicy is beta in 1.34 and 1.35. From 1.36 it is on anyway.
	environment.ControlPlane.GetAPIServer().Configure().
		Set("feature-gates", "MutatingAdmissionPolicy=true").Set("runtime-config", "admissionregistration.k8s.io/v1beta1=true")
	config, err := environment.Start()
	if err != nil {
		t.Fatalf("cannot start kube-apiserver (run test/install-tools.sh kube-apiserver): %v", err)
	}
	t.Cleanup(func() { _ = environment.Stop() })

	config.WarningHandler = rest.NoWarnings{}
	cluster := &Cluster{Config: config}
	cluster.Client, err = client.NewWithWatch(config, client.Options{})
	Check(t, err)
	cluster.InstallCRDs(t, crds...)
	return cluster
}

// InstallCRDs installs CRD files, and waits until they are served.
func (c *Cluster) InstallCRDs(t T, files ...string) {
	t.Helper()
	_, err := envtest.InstallCRDs(c.Config, envtest.CRDInstallOptions{Paths: files, ErrorIfPathMissing: true, MaxTime: time.Minute})
	Check(t, err)
}

// CRD returns the file of one of Argo CD's CRDs, such as "application": the real
// one if ARGOCD_CRDS names a folder of them, and otherwise a small stand-in.
func CRD(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("ARGOCD_CRDS"), InRepo("test/harness/crds")), name+"-crd.yaml")
}

// Namespace is a namespace and the means to work in it.
type Namespace struct {
	*Cluster
	t    T
	Name string
}

// Namespace creates a namespace. A name that ends in a dash gets a random ending.
func (c *Cluster) Namespace(t T, name string) *Namespace {
	t.Helper()
	if strings.HasSuffix(name, "-") {
		name += strings.ToLower(rand.Text()[:8])
	}
	n := &Namespace{Cluster: c, t: t, Name: name}
	n.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}")
	return n
}

// Kubeconfig returns KUBECONFIG=..., for the administrator in this namespace.
func (n *Namespace) Kubeconfig() string {
	return n.kubeconfig(
		&clientcmdapi.Cluster{Server: n.Config.Host, CertificateAuthorityData: n.Config.CAData},
		&clientcmdapi.AuthInfo{ClientCertificateData: n.Config.CertData, ClientKeyData: n.Config.KeyData})
}

// KubeconfigAs returns KUBECONFIG=..., with a token of one of the namespace's accounts.
func (n *Namespace) KubeconfigAs(account string) string {
	owner, request := &corev1.ServiceAccount{}, &authenticationv1.TokenRequest{}
	owner.Namespace, owner.Name = n.Name, account
	Check(n.t, n.Client.SubResource("token").Create(context.Background(), owner, request))
	return n.kubeconfig(
		&clientcmdapi.Cluster{Server: n.Config.Host, CertificateAuthorityData: n.Config.CAData},
		&clientcmdapi.AuthInfo{Token: request.Status.Token})
}

func (n *Namespace) kubeconfig(cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) string {
	path := filepath.Join(TempDir(n.t), "kubeconfig")
	Check(n.t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": user},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test", Namespace: n.Name}},
		CurrentContext: "test",
	}, path))
	return "KUBECONFIG=" + path
}
