package target

import (
	"cmp"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
)

// Service locates a cloud, a platform or a registry. Its tool knows the address, which is remote unless the sources
// that these fields list lead to an emulator or a local registry.
type Service struct {
	Endpoint string
	// Profile names a set of settings, which may be called local. Name is any other name that says what is at stake.
	// The first source of each is an option, after which the message calls it.
	Profile, Name string
}

// Locate implements Locator.
func (l *Service) Locate(call Call) Target {
	if endpoint := call.first(l.Endpoint); endpoint.text != "" {
		return call.at(address{host: cmp.Or(hostName(endpoint.text), "localhost")}, endpoint)
	}
	profile := call.first(l.Profile)
	found := call.named(profile, nounOf(l.Profile))
	if name := call.first(l.Name); name.text != "" && found.Place == Remote {
		return Target{Place: Remote, Server: name.text, Noun: nounOf(l.Name), Source: name.source}
	}
	return found
}

func nounOf(sources string) string {
	option, _, _ := strings.Cut(strings.TrimLeft(sources, "-"), " ")
	return option
}

// named judges a profile, a remote or an alias by its name.
func (c Call) named(name value, noun string) Target {
	switch {
	case saysLocal(argv.WithoutNotes(name.text)):
		return Target{Place: ThisMachine}
	case strings.Contains(name.text, argv.Unknown):
		return c.byVariableNames([]value{name})
	}
	return Target{Place: Remote, Server: name.text, Noun: noun, Source: name.source}
}

// Azure locates az, whose emulator Azurite has one fixed account.
func Azure(call Call) Target {
	account := call.first("--connection-string --account-name $AZURE_STORAGE_CONNECTION_STRING $AZURE_STORAGE_ACCOUNT")
	switch {
	case strings.Contains(account.text, "devstoreaccount1"),
		strings.Contains(account.text, "UseDevelopmentStorage=true"):
		return Target{Place: ThisMachine}
	case argv.WithoutNotes(account.text) == argv.Unknown:
		return call.byVariableNames([]value{account})
	}
	return (&Service{Endpoint: "--blob-endpoint", Name: "--resource-group"}).Locate(call)
}

// Bucket locates a path that may be a folder or a bucket's URL, as the destination of a mirror is.
type Bucket struct {
	Path string
	// In locates the cloud, which may be an emulator.
	In Locator
}

// Locate implements Locator.
func (l *Bucket) Locate(call Call) Target {
	place := call.first(l.Path)
	scheme, _, isURL := strings.Cut(place.text, "://")
	switch {
	case strings.HasPrefix(scheme, "http") && isURL:
		return call.at(parseAddress(place.text), place).withoutDatabase()
	case !isURL && argv.WithoutNotes(place.text) != argv.Unknown:
		return Target{Place: ThisMachine}
	}
	found := l.In.Locate(call)
	if found.Place == Remote && isURL {
		return Target{Place: Remote, Server: hostName(place.text), Noun: "bucket"}
	}
	return found
}

func (t Target) withoutDatabase() Target {
	t.Database = ""
	return t
}

// Store locates a path such as rclone's b2:photos or restic's s3:host/backups. Without a prefix it is a folder.
type Store struct {
	Path, Endpoint string
}

// Locate implements Locator.
func (l *Store) Locate(call Call) Target {
	place := call.first(l.Path)
	remote, rest, hasRemote := strings.Cut(place.text, ":")
	// One letter is a drive of Windows.
	isFolder := !hasRemote || len(remote) == 1 || strings.Contains(remote, "/")
	switch {
	case place.text == "":
		return Target{}
	case isFolder && argv.WithoutNotes(place.text) != argv.Unknown:
		return Target{Place: ThisMachine}
	case strings.Contains(rest, "://"):
		return call.at(address{host: hostName(rest)}, place)
	case call.Text(l.Endpoint) != "":
		return (&Service{Endpoint: l.Endpoint}).Locate(call)
	}
	place.text = remote
	return call.named(place, "remote")
}

// Alias locates a path of MinIO's mc, which starts with the name of a server.
type Alias struct {
	Path string
}

// Locate implements Locator.
func (l *Alias) Locate(call Call) Target {
	place := call.first(l.Path)
	place.text, _, _ = strings.Cut(place.text, "/")
	if strings.Trim(place.text, ".") == "" {
		return Target{Place: ThisMachine}
	}
	for action := range call.earlier {
		words := argv.Texts(action.Command.Args)
		setsAlias := len(words) > 3 && slices.Equal(words[:3], []string{"alias", "set", place.text})
		if action.Kind == plan.Run && action.Command.Name == call.Command.Name && setsAlias {
			return call.at(address{host: words[3]})
		}
	}
	if endpoint := call.variable("MC_HOST_" + place.text); endpoint.text != "" {
		return call.at(address{host: endpoint.text}, endpoint)
	}
	return call.named(place, "alias")
}

// Images locates the registry of the images that a command pushes: its tags, or else its last operand.
func Images(call Call) Target {
	images := call.Command.Parsed.Values("tag")
	if len(images) == 0 {
		images = call.Operands[max(0, len(call.Operands)-1):]
	}
	found := Target{}
	for _, image := range images {
		name := call.expanded(value{text: strings.TrimPrefix(image.Text, "oci://")})
		host, _, hasPath := strings.Cut(name.text, "/")
		// Docker takes any other first part for an account on its own hub.
		isHost := strings.ContainsAny(host, ".:"+argv.Unknown) && hasPath || strings.HasPrefix(image.Text, "oci://")
		if !isHost && host != "localhost" {
			return Target{Place: Remote}
		}
		if found = call.at(address{host: host}, name); found.IsElsewhere() {
			break
		}
	}
	return found
}

// Engine locates the machine on which docker or podman runs its containers.
func Engine(call Call) Target {
	// After the subcommand, the same letters mean other things.
	call = call.WithOptions(argv.Syntax{Options: "H,host= c,context= config= l,log-level=", Leading: true})
	host, context := call.first("--host $DOCKER_HOST"), call.first("--context $DOCKER_CONTEXT")
	switch {
	case strings.HasPrefix(host.text, "ssh://"), strings.HasPrefix(host.text, "tcp://"):
		return call.at(address{host: host.text}, host)
	case slices.Contains([]string{"", "default", "rootless"}, context.text), isLocalCluster(context.text):
		return call.RunsOn()
	}
	return call.named(context, "Docker context")
}
