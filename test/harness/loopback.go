package harness

import (
	"net"
	"os"
	"runtime"
	"slices"
	"syscall"
)

// MainOnLoopback is Main for a program that starts Argo CD, whose application
// controller listens on every interface. On Linux the program first starts over
// in a network namespace that has only loopback. releases are the commits that it
// will check out and build there.
func MainOnLoopback(body func(T) int, releases ...string) {
	Main(func(t T) int {
		if runtime.GOOS == "linux" && !onlyLoopback(t) {
			downloadModules(t, releases)
			startOverOnLoopback(t)
		}
		return body(t)
	})
}

func onlyLoopback(t T) bool {
	interfaces, err := net.Interfaces()
	Check(t, err)
	return !slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp })
}

// downloadModules gets what building will need, while there is a network.
func downloadModules(t T, releases []string) {
	Output(t, Checkout(InRepo(".")).goCommand("list", "-deps"))
	for _, commit := range releases {
		// A missing commit fails only the tests that check it out.
		if hasCommit(t, commit) {
			release := CheckOut(t, commit)
			Output(t, release.goCommand("list", "-deps"))
			// Starting over skips clean-up.
			Check(t, os.RemoveAll(string(release)))
		}
	}
}

func startOverOnLoopback(t T) {
	self, err := os.Executable()
	Check(t, err)
	unshare, program := []string{Tool(t, "unshare"), "--net"}, []string{self}
	if os.Geteuid() != 0 {
		// The user stays who they are, since Gitea and Chromium refuse root, and keeps no privilege.
		unshare = append(unshare, "--map-current-user", "--keep-caps")
		program = []string{Tool(t, "setpriv"), "--inh-caps=-all", "--ambient-caps=-all", self}
	}
	raiseLoopback := []string{"sh", "-c", `"$0" link set lo up && exec "$@"`, Tool(t, "ip")}
	Check(t, syscall.Exec(unshare[0], slices.Concat(unshare, raiseLoopback, program, os.Args[1:]), os.Environ()))
}
