package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/programs/target"
)

const kubectlOptions = "context= cluster= s,server= kubeconfig= n,namespace= f,filename= k,kustomize= l,selector= " +
	"o,output= c,container= user= token= as= timeout= request-timeout= grace-period= field-selector= v="

// kubernetes are the tools of clusters.
var kubernetes = []program{
	{
		names: "kubectl oc", options: kubectlOptions, starts: containerLaunches, kubeContext: chosenContext,
		pointsAt: target.Func(target.Cluster),
		does:     []operation{{does: Destroys, forms: "delete", finds: deletedData}},
	},
	{names: "kubectx", options: "d,delete=", kubeContext: chosenContext},
	{names: "kind k3d minikube", kubeContext: addedLocalContext},
	{names: "eksctl", kubeContext: addedCloudContext, does: []operation{
		{does: Destroys, what: aCluster, forms: "delete cluster"},
	}},
	{
		names: "helm", options: "username= password= ca-file= cert-file= key-file= registry-config=",
		pointsAt: target.Func(target.Images),
		does:     []operation{{does: Publishes, forms: "push"}},
	},
	{
		names: "velero", options: "n,namespace= kubecontext= kubeconfig=", pointsAt: target.Func(backedUpCluster),
		does: []operation{{does: Destroys, what: aBackup, forms: "backup delete, delete backup|backups"}},
	},
}

// backedUpCluster is for a tool that, unlike kubectl, is seldom pointed at a cluster on this machine.
func backedUpCluster(call target.Call) target.Target {
	found := target.Cluster(call)
	if found.Place == target.Unnamed {
		found.Place = target.Unknown
	}
	return found
}

// deletedData names the data in what `kubectl delete` takes, or returns "".
func deletedData(call target.Call) (what string) {
	for i, word := range call.Operands {
		// The kinds come first, or each name has its own: `pod,pvc web` or `pod/web pvc/data`.
		kinds, _, hasName := strings.Cut(word.Text, "/")
		for kind := range strings.SplitSeq(kinds, ",") {
			if i == 0 || hasName {
				what = cmp.Or(what, dataIn(kind))
			}
		}
	}
	for _, manifest := range manifests(call) {
		for line := range strings.Lines(manifest) {
			if kind, isKind := strings.CutPrefix(line, "kind:"); isKind {
				what = cmp.Or(what, dataIn(strings.Trim(kind, "\"' \r\n")))
			}
		}
	}
	return what
}

// manifests returns the texts that -f and -k give: files, the files in folders, or the input.
func manifests(call target.Call) (texts []string) {
	const mostFiles = 100
	command := call.Command
	for _, name := range slices.Concat(command.Parsed.Values("filename"), command.Parsed.Values("kustomize")) {
		if name.Text == "-" {
			texts = append(texts, command.Streams.Stdin)
			continue
		}
		texts = append(texts, startOf(call, command, name.Text))
		for _, entry := range call.World.ReadDir(paths.Resolve(command.Dir, name.Text)) {
			extension := path.Ext(entry.Name)
			if len(texts) < mostFiles && (extension == ".yaml" || extension == ".yml") {
				texts = append(texts, startOf(call, command, paths.Join(name.Text, entry.Name)))
			}
		}
	}
	return texts
}

// dataIn takes a kind in any of its forms: Cluster, clusters, clusters.postgresql.cnpg.io.
func dataIn(kind string) string {
	kind, _, _ = strings.Cut(strings.ToLower(kind), ".")
	if kind != "ns" {
		kind = strings.TrimSuffix(kind, "s")
	}
	switch kind {
	case "ns", "namespace", "project":
		return "a namespace with its volumes"
	case "pvc", "persistentvolumeclaim", "pv", "persistentvolume":
		return "a volume"
	case "volumesnapshot", "volumesnapshotcontent", "backup":
		return aBackup
	case "crd", "customresourcedefinition":
		return "every object of a custom kind"
	case "cluster", "postgresql", "postgrescluster", "innodbcluster", "mariadb", "mongodbcommunity", "psmdb", "pxc",
		"elasticsearch", "kafka", "kafkatopic":
		return "an operator's database with its volumes"
	}
	return ""
}

// chosenContext returns the name in `kubectl config use-context NAME` or `kubectx NAME`, or "".
func chosenContext(command *plan.Command) string {
	words := argv.Texts(operands(command))
	usesContext := len(words) == 3 && words[0] == "config" && (words[1] == "use-context" || words[1] == "use")
	if usesContext || command.Name == "kubectx" && len(words) == 1 {
		return words[len(words)-1]
	}
	return ""
}

// addedLocalContext is for the tools that make a cluster on this machine, and switch to it.
func addedLocalContext(command *plan.Command) string {
	if hasWord(command, "create", "start", "kubeconfig") {
		return target.NewLocalContext
	}
	return ""
}

// addedCloudContext is for the tools that fetch a cluster's credentials, or make one, and switch to it.
func addedCloudContext(command *plan.Command) string {
	makesOne := hasWord(command, "create") && hasWord(command, "cluster", "clusters")
	if makesOne || hasWord(command, "write-kubeconfig", "update-kubeconfig", "get-credentials", "kubeconfig") {
		return target.NewCloudContext
	}
	return ""
}

func kubeContextAfter(command *plan.Command) string {
	if chosen := entryOf(command.Name).kubeContext; chosen != nil {
		return chosen(command)
	}
	return ""
}
