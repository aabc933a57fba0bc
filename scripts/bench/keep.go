//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// measureKeep measures the calls that copy a lot, and the places where a call could get slow.
func (b bench) measureKeep(only string, rounds int) error {
	parts := []struct {
		name    string
		measure func(home string) error
	}{
		{"files", b.measureSmallFiles},
		{"memory", b.measureLargeFile},
		{"scale", func(home string) error { return b.measureScale(home, rounds) }},
		{"database", b.measureBusyDatabase},
	}
	for _, part := range parts {
		if only != "" && only != part.name {
			continue
		}
		home := filepath.Join(b.dir, part.name)
		err := errors.Join(startRepository(filepath.Join(home, "site")), part.measure(home))
		if err != nil {
			return err
		}
	}
	return nil
}

// measureSmallFiles starts each run with an empty store, so that every content is new to it.
func (b bench) measureSmallFiles(home string) error {
	notes := filepath.Join(home, "site", "notes")
	for n := range 1000 {
		err := writeRandom(filepath.Join(notes, fmt.Sprint(n%20), fmt.Sprint(n, ".txt")), 2<<10)
		if err != nil {
			return err
		}
	}
	// Old copies are moved away, since ext4 is slow to create files right after many were deleted.
	moveAway := func(dir string) func() error {
		return func() error {
			return errors.Join(os.MkdirAll(dir, 0o700), os.Rename(dir, fmt.Sprint(dir, time.Now().UnixNano())))
		}
	}
	copied := filepath.Join(home, "copied")
	plain := &subject{name: "cp -a of 1,000 files", argv: []string{"cp", "-a", notes, copied}}
	plain.prepare = moveAway(copied)
	hook := b.shell("keeps 1,000 files", home, "site", "rm -r notes").keeping("site/notes/19/999.txt")
	hook.prepare = moveAway(storeIn(home))
	return compare([]*subject{plain, hook}, 21)
}

func (b bench) measureLargeFile(home string) error {
	var subjects []*subject
	for _, megabytes := range []int64{2, 20, 200} {
		name := fmt.Sprint(megabytes, ".bin")
		err := writeRandom(filepath.Join(home, "site", name), megabytes*1e6)
		if err != nil {
			return err
		}
		hook := b.shell(fmt.Sprintf("keeps a file of %d MB", megabytes), home, "site", "rm "+name)
		subjects = append(subjects, hook.keeping("site/"+name))
	}
	return compare(subjects, 3)
}

// measureScale compares a small project and a new store with a large project, and with a full store.
func (b bench) measureScale(home string, rounds int) error {
	full := home + "-full"
	err := errors.Join(
		writeSite(filepath.Join(home, "site")),
		writeSite(filepath.Join(home, "large")),
		writeManyFiles(filepath.Join(home, "large")),
		writeSite(filepath.Join(full, "site")),
		b.fillStore(full),
	)
	if err != nil {
		return err
	}
	err = compare([]*subject{
		b.shell("nothing to keep", home, "site", pipeline).keeping("site/data/news.db"),
		b.shell("nothing to keep, 200,000 files", home, "large", pipeline).keeping("large/data/news.db"),
		b.shell("nothing to keep, full store", full, "site", pipeline).keeping("site/data/news.db"),
	}, rounds)
	if err != nil {
		return err
	}
	return compare([]*subject{
		b.fileTool("file tool", home, "site"),
		b.fileTool("file tool, 200,000 files", home, "large"),
		b.fileTool("file tool, full store", full, "site"),
	}, rounds)
}

// writeManyFiles adds 200,000 files in 10,000 folders.
func writeManyFiles(project string) error {
	for n := range 10_000 {
		dir := filepath.Join(project, "packages", fmt.Sprint(n/100), fmt.Sprint(n%100))
		err := writeFile(filepath.Join(dir, "index.js"), "")
		// A link is as much a file to whoever lists the folder, and much faster to make.
		for i := 1; i < 20 && err == nil; i++ {
			err = os.Link(filepath.Join(dir, "index.js"), filepath.Join(dir, fmt.Sprint(i, ".js")))
		}
		if err != nil {
			return err
		}
	}
	return git(project, "add", "packages")
}

// fillStore makes 4,000 calls that keep 1 GB, which brings the calls' share of the store to its limit.
func (b bench) fillStore(home string) error {
	file := filepath.Join(home, "site", "old.bin")
	filler := b.shell("filling the store", home, "site", "rm old.bin")
	filler.prepare = func() error { return writeRandom(file, 256<<10) }
	for range 4000 {
		err := filler.run()
		if err != nil {
			return err
		}
	}
	return nil
}

// writerScript makes a database of 200 MB, and then commits a change each millisecond until its input ends.
const writerScript = `
import random, select, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("""create table rows(body);
    with recursive n(i) as (select 1 union all select i+1 from n where i<48800)
    insert into rows select randomblob(4000) from n; pragma journal_mode=wal; pragma synchronous=normal""")
print(flush=True)
while not select.select([0], [], [], 0.001)[0]:
    db.execute("update rows set body=randomblob(4000) where rowid=?", (random.randint(1, 48800),))
`

func (b bench) measureBusyDatabase(home string) error {
	writer := exec.Command("python3", "-c", writerScript, filepath.Join(home, "site", "busy.db"))
	writer.Stderr = os.Stderr
	input, inputErr := writer.StdinPipe()
	output, outputErr := writer.StdoutPipe()
	err := errors.Join(inputErr, outputErr, writer.Start())
	if err != nil {
		return err
	}
	_, err = bufio.NewReader(output).ReadString('\n')

	const calls = 100
	hook := b.shell("busy database", home, "site", pipeline).keeping("site/busy.db")
	var added time.Duration
	for n := 0; n < calls && err == nil; n++ {
		time.Sleep(time.Second)
		err = hook.run()
		added += hook.elapsed[n]
	}
	err = errors.Join(err, input.Close(), writer.Wait(), hook.checkKept())
	if err != nil {
		return err
	}
	fmt.Printf("%d calls a second apart, beside a database of 200 MB under constant writes:\n", calls)
	fmt.Printf("the hook adds %.2f%%; slowest call %.0f ms; peak %.1f MB\n",
		100*added.Seconds()/calls, milliseconds(slices.Max(hook.elapsed)), float64(hook.peakKiB)/1024)
	return nil
}
