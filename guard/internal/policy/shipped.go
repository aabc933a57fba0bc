package policy

import (
	"embed"
	"strings"
)

// builtInFile is a variable of its own, because reading from an embed.FS makes a copy.
//
//go:embed builtin.toml
var builtInFile []byte

//go:embed packs/*.toml
var packFiles embed.FS

// Shipped returns the part of the built-in layer that needs no code.
func Shipped() *Layer { return Parse(BuiltIn, "builtin.toml", builtInFile) }

// Packs lists the optional packs.
func Packs() []string {
	files, _ := packFiles.ReadDir("packs") // The folder is embedded.
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".toml")
	}
	return names
}

// defaultRuleOf returns the id of the built-in rule that is also part of a pack, or "".
func defaultRuleOf(pack string) string {
	return map[string]string{"containers": "docker-volume-loss", "disks": "format-disk"}[pack]
}

func packLayerName(name string) string { return "pack " + name }

// pack returns one of Packs.
func pack(name string) *Layer {
	file := "packs/" + name + ".toml"
	data, err := packFiles.ReadFile(file)
	if err != nil {
		panic(err)
	}
	return Parse(packLayerName(name), file, data)
}

// shippedRules returns the declared rules of the built-in layer and of every pack, enabled or not.
func shippedRules() []*Rule {
	layers := []*Layer{Shipped()}
	for _, name := range Packs() {
		layers = append(layers, pack(name))
	}
	var all []*Rule
	for _, layer := range layers {
		for _, rules := range layer.Rules {
			all = append(all, rules...)
		}
	}
	return all
}
