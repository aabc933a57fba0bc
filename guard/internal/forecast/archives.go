package forecast

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"compress/gzip"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/paths"
)

// These bound the reading of an archive's names.
const (
	maxArchive  = 16 << 20
	maxUnpacked = 64 << 20
	maxMembers  = 20_000
)

// writtenByArchiver returns the archive that tar creates, or the files that tar or unzip extracts.
func (s *Step) writtenByArchiver() []string {
	switch s.Command.Name {
	case "tar", "gtar", "bsdtar":
		return s.writtenByTar()
	case "unzip":
		parsed := argv.Syntax{Options: "d= P="}.Parse(s.Command.Args)
		// Without -o it asks, and an agent gives no answer.
		if parsed.Has("o") && len(parsed.Operands) > 0 {
			folder, _ := parsed.Value("d")
			return s.extracted(parsed.Operands[0], folder, 0, namesInZip)
		}
	}
	return nil
}

// removedByTar returns what `tar --remove-files` deletes once it is in the archive.
func (s *Step) removedByTar() []string {
	if !slices.Contains(s.Command.Args, argv.Word{Text: "--remove-files"}) || !strings.HasSuffix(s.Command.Name, "tar") {
		return nil
	}
	parsed := s.tarArguments()
	names := argv.Words(s.expand(parsed.Operands)...)
	if folder, isGiven := parsed.Value("directory"); isGiven {
		dir := paths.Resolve(s.WorkTree().Dir, folder.Text)
		for i, name := range names {
			names[i].Text = paths.Resolve(dir, name.Text)
		}
	}
	return s.resolved(names)
}

func (s *Step) tarArguments() argv.Parsed {
	args := slices.Clone(s.Command.Args)
	if len(args) > 0 && !strings.HasPrefix(args[0].Text, "-") {
		// In `tar xfz FILE`, the letters come in any order and the value after them.
		letters := args[0].Text
		args[0].Text = "-" + strings.ReplaceAll(letters, "f", "") + strings.Repeat("f", strings.Count(letters, "f"))
	}
	const options = "c,create x,get,extract f,file= C,directory= strip-components= k,keep-old-files O,to-stdout"
	return argv.Syntax{Options: options}.Parse(args)
}

func (s *Step) writtenByTar() []string {
	parsed := s.tarArguments()
	archive, isNamed := parsed.Value("file")
	switch {
	case isNamed && parsed.Has("create"):
		return s.resolved([]argv.Word{archive})
	case isNamed && parsed.Has("extract") && !parsed.Has("keep-old-files", "skip-old-files", "to-stdout"):
		folder, _ := parsed.Value("directory")
		strip, _ := parsed.Value("strip-components")
		depth, _ := strconv.Atoi(strip.Text) // Without a number, nothing is stripped.
		return s.extracted(archive, folder, max(depth, 0), namesInTar)
	}
	return nil
}

// extracted returns the existing files at which an archive's members land, without their first strip folders.
func (s *Step) extracted(archive, folder argv.Word, strip int, namesIn func(string) []string) (files []string) {
	into := s.World.Real(paths.Resolve(s.WorkTree().Dir, cmp.Or(folder.Text, ".")))
	sources := s.resolved([]argv.Word{archive})
	if into == "" || len(sources) == 0 || s.isNotKept(into) {
		return nil
	}
	content, _ := s.World.ReadFile(sources[0], maxArchive)
	for _, name := range namesIn(content) {
		parts := strings.Split(name, "/")
		if len(parts) <= strip || slices.Contains(parts, "..") {
			continue
		}
		if file := paths.Join(into, path.Join(parts[strip:]...)); s.World.Lstat(file).Exists() {
			files = append(files, s.RealParent(file))
		}
	}
	return files
}

func namesInZip(content string) (names []string) {
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if err != nil {
		return nil
	}
	for _, member := range archive.File[:min(len(archive.File), maxMembers)] {
		names = append(names, member.Name)
	}
	return names
}

func namesInTar(content string) (names []string) {
	var stream io.Reader = strings.NewReader(content)
	unpacked, err := gzip.NewReader(strings.NewReader(content))
	if err == nil {
		stream = io.LimitReader(unpacked, maxUnpacked)
	}
	archive := tar.NewReader(stream)
	for range maxMembers {
		member, err := archive.Next()
		if err != nil {
			break
		}
		names = append(names, member.Name)
	}
	return names
}
