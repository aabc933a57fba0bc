package programs

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/world"
)

func operationOfWords(stdin string, words ...string) Operation {
	command := NewCommand(argv.Words(words...), "/site", &plan.Command{Streams: plan.Streams{Stdin: stdin}})
	command.Origin = &plan.Origin{}
	var planned plan.Plan
	planned.Add(plan.Action{Kind: plan.Run, Command: command}, plan.Point{})
	found := Operations(planned.Actions[0], &planned, world.NewAssumed("/site", "/home/dev"))
	if len(found) == 0 {
		return Operation{}
	}
	return found[0]
}

// A password may hold any character, and people paste it into an address as it is.
func TestATargetNeverShowsAPassword(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := strings.Fields("SECRET SECRET SECRET @ : / ? # = & ; % , . 12 host= ://")
	for range 20000 {
		password := "SECRET"
		for range random.IntN(5) {
			password += pieces[random.IntN(len(pieces))]
		}
		password += "SECRET"
		for _, address := range []string{
			"postgres://app:" + password + "@db.example.com:5432/shop",
			"postgres://app:" + password + "@db.example.com/shop?sslmode=require",
			"host=db.example.com dbname=shop password='" + password + "'",
		} {
			found := operationOfWords("\uFEFFDROP\tTABLE a;\r\n", "psql", address)
			if found.What != "a table" || found.Target.String() != "the database shop on db.example.com" {
				t.Fatalf("%s: got %q at %q", address, found.What, found.Target)
			}
		}
	}
}

// A locator can read only an option that its entry knows to have a value, under the option's last name.
func TestEverySourceIsAnOptionOfItsEntry(t *testing.T) {
	for _, family := range families() {
		for _, entry := range family {
			for _, row := range entry.does {
				if row.at == nil && row.does != Reads {
					row.at = entry.pointsAt
				}
				if (row.does == Changes || row.sends != nil) && row.at == nil && entry.pointsAt == nil {
					t.Errorf("%s %s does not say where it points", entry.names, row.forms)
				}
				if row.does == Destroys && row.what == "" && row.finds == nil {
					t.Errorf("%s %s does not say what it destroys", entry.names, row.forms)
				}
				for _, option := range optionsOf(row.at) {
					parsed := argv.Syntax{Options: entry.options}.Parse(argv.Words(option, "value"))
					value, _ := parsed.Value(strings.TrimLeft(option, "-"))
					isListed := slices.Contains(strings.FieldsFunc(entry.options, isNoLetter), strings.TrimLeft(option, "-"))
					if isListed && value.Text != "value" {
						t.Errorf("%s can't read %s", entry.names, option)
					}
				}
			}
		}
	}
}

func isNoLetter(char rune) bool { return strings.ContainsRune(" ,=?", char) }

func optionsOf(locator any) (options []string) {
	fields := reflect.Indirect(reflect.ValueOf(locator))
	if fields.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range fields.Fields() {
		if field.Kind() == reflect.String {
			isOther := func(source string) bool { return !argv.IsOption(source) }
			options = append(options, slices.DeleteFunc(strings.Fields(field.String()), isOther)...)
		}
	}
	return options
}

func TestOnlyAStatementThatRunsCounts(t *testing.T) {
	harmless := []string{
		"select 1;", "select 'a; drop table t';", "-- ; drop table t\n", "/* ; truncate t */", "select 'it''s';",
		"select $x$ ; drop table t $x$;", `select "a; drop table t";`, "begin; drop table t; rollback;", "\\timing\n",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var sql strings.Builder
		drops := false
		for range random.IntN(6) {
			if random.IntN(6) == 0 {
				drops = true
				sql.WriteString("Drop /**/ Table\r\nt;")
			}
			sql.WriteString(harmless[random.IntN(len(harmless))])
		}
		if loss := operationOfWords(sql.String(), "psql", "-h", "db.example.com"); (loss.Does == Destroys) != drops {
			t.Fatalf("%q: got %+v", sql.String(), loss)
		}
	}
}

// Each piece is one that some tool's reader looks for, so cut-off and misplaced ones reach every branch.
func TestMalformedCommandsGiveNoEmptyFinding(t *testing.T) {
	var programs []string
	for _, family := range families() {
		for _, entry := range family {
			if entry.does != nil {
				programs = append(programs, entry.spellings()...)
			}
		}
	}
	pieces := append(strings.Fields("delete rm rb sync s3 db shell query sql client beta d1 execute mirror drop table "+
		`create alter use from do , ; ' " $ $$ \ [ /* :// @ : / = -h -r -- --remote --linked --context push down -v -f run exec 表`),
		"", argv.Unknown)
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(most int) (words []string) {
		for range random.IntN(most) {
			words = append(words, pieces[random.IntN(len(pieces))])
		}
		return words
	}
	for range 50000 {
		words := append([]string{programs[random.IntN(len(programs))]}, pick(5)...)
		stdin := strings.Join(pick(8), " ")
		if loss := operationOfWords(stdin, words...); loss.Does == Destroys && loss.What == "" {
			t.Fatalf("%q with %q", words, stdin)
		}
	}
}
