package target

import (
	"cmp"
	"net/netip"
	"path/filepath"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world/kubeconfig"
)

// The contexts that ContextAfter returns when the tool makes up the name.
const (
	NewLocalContext = "local-" + argv.Unknown
	NewCloudContext = argv.Unknown
	// previousContext is that of `kubectx -`.
	previousContext = "-"
)

// Cluster locates the cluster of kubectl.
func Cluster(call Call) Target {
	call = call.withKubeOptions()
	if server := call.first("--server"); server.text != "" {
		return call.at(address{host: server.text}, server)
	}
	context, _ := call.context()
	config, _ := call.kubeconfig()
	cluster := call.Text("--cluster")
	name := cmp.Or(cluster, context.text)
	host := hostName(config.ServerOf(cmp.Or(cluster, config.ClusterOf(context.text))))
	number, _ := netip.ParseAddr(host)
	switch {
	case name == "" || name == previousContext:
		if machine := call.RunsOn(); machine.Place == Remote {
			return machine
		}
		return Target{Place: Unnamed}
	// minikube's address is one of a virtual network.
	case isLocalCluster(name) && (isLoopback(host) || number.IsPrivate()):
		return Target{Place: ThisMachine}
	case strings.Contains(name, argv.Unknown):
		return call.byVariableNames([]value{context})
	// Production on a local port is a tunnel.
	case host != "" && isLoopback(host) && !saysProduction(name):
		return Target{Place: ThisMachine}
	}
	return Target{Place: Remote, Server: name, Noun: "cluster", Source: context.source}
}

// KubeContext returns the context that a tool for Kubernetes surely uses, or "".
func KubeContext(call Call) string {
	context, isSure := call.withKubeOptions().context()
	if !isSure || context.text == previousContext {
		return ""
	}
	return context.text
}

// withKubeOptions reads the options that all tools for Kubernetes share, also for one that has no entry.
func (c Call) withKubeOptions() Call {
	return c.WithOptions(argv.Syntax{Options: "kube-context,kubecontext,context= kubeconfig= cluster= s,server="})
}

// context returns the one that the command names, that the line has switched to, or that is current.
func (c Call) context() (_ value, isSure bool) {
	sources := "--context"
	if c.Command.Name == "helm" {
		sources += " $HELM_KUBECONTEXT"
	}
	if named := c.first(sources); named.text != "" {
		return named, true
	}
	for action := range c.earlier {
		if action.Kind != plan.Run || action.Command.Origin.Host != c.Command.Origin.Host {
			continue
		}
		if name := c.ContextAfter(action.Command); name != "" {
			follows := c.Actions[len(c.Actions)-1].Follows(action)
			return c.expanded(value{text: name}), follows && c.Command.Origin.IsLocal()
		}
	}
	config, source := c.kubeconfig()
	return value{text: config.CurrentContext, source: source}, true
}

// kubeconfig returns what kubectl would read, and how a message calls that.
func (c Call) kubeconfig() (_ kubeconfig.Config, source string) {
	if !c.Command.Origin.IsLocal() {
		return kubeconfig.Config{}, ""
	}
	list := c.first("--kubeconfig $KUBECONFIG")
	source = cmp.Or(list.source, "the kubeconfig")
	if list.text == "" {
		list.text, source = c.World.Session().Home+"/.kube/config", "~/.kube/config"
	}
	var files []string
	for _, name := range filepath.SplitList(list.text) {
		if name == "" {
			continue
		}
		file := c.OnDisk(paths.Resolve(c.Command.Dir, name))
		if file == "" {
			return kubeconfig.Config{}, ""
		}
		files = append(files, file)
	}
	return c.World.Kubeconfig(files), source
}

// isLocalCluster knows the names that tools for local clusters give their contexts.
func isLocalCluster(name string) bool {
	tool, _, _ := strings.Cut(name, "-")
	switch tool {
	case "kind", "k3d", "minikube", "microk8s", "colima", "orbstack", "crc", "kwok":
		return true
	}
	return name == "admin@talos-default" || argv.NameSays(argv.WithoutNotes(name), "desktop", "local", "localhost")
}
