package release

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"aead.dev/minisign"
)

// bootstrapScripts fills in the install scripts. During a rollout they install the release that most machines have.
func (d *draft) bootstrapScripts(root minisign.PublicKey) (map[string][]byte, error) {
	offer := d.manifest.OfferFor(99)
	var table []string
	for _, platform := range slices.Sorted(maps.Keys(offer.Binaries)) {
		table = append(table, platform+" "+offer.Binaries[platform].Name+" "+offer.Binaries[platform].SHA256)
	}
	scripts := map[string][]byte{}
	// Each value stands in single quotes, which the two languages escape differently.
	for name, quote := range map[string]string{"install.sh": `'\''`, "install.ps1": "''"} {
		template, err := fs.ReadFile(d.Templates, name)
		if err != nil {
			return nil, err
		}
		escaped := strings.NewReplacer("'", quote).Replace
		scripts[name] = []byte(strings.NewReplacer(
			"@CHANNEL@", escaped(d.manifest.URL), "@ROOT_KEY@", root.String(), "@BINARIES@", escaped(strings.Join(table, "\n")),
		).Replace(string(template)))
	}
	return scripts, nil
}
