package programs

import (
	"cmp"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/query"
	"guard/guard/internal/programs/target"
	"guard/guard/internal/world"
)

// platforms are the tools of hosts for apps. Most also run a command on their machines, or here with their variables.
var platforms = []program{
	{
		names: "fly flyctl", options: "a,app= t,access-token= C,command= c,config=", starts: flyLaunches,
		pointsAt: &target.Service{Name: "--app $FLY_APP"},
		does: []operation{
			{does: Reads, forms: "--build-only"},
			{does: Destroys, what: aBucket, forms: "storage|tigris delete"},
			{does: Destroys, what: aDatabase, forms: "mpg|redis delete"},
			{does: Destroys, what: aMachine, forms: "volumes|volume|vol|v delete"},
			{does: Destroys, what: aProject, forms: "destroy, apps|app delete"},
			{forms: "postgres|pg|mpg connect", sends: &statements{language: query.Postgres}},
			{does: Deploys, forms: "deploy"},
		},
	},
	{
		names: "heroku", options: herokuOptions, starts: herokuLaunches,
		supplies: &supplier{platform: "Heroku app", name: "r,remote,a,app="},
		pointsAt: &target.Service{Name: "--app --remote $HEROKU_APP"},
		does: []operation{
			{does: Destroys, what: aProject, forms: "apps:destroy|apps:delete|destroy"},
			{does: Destroys, forms: "addons:destroy|addons:remove", finds: dataAddOn},
			{does: Destroys, what: byRestore, forms: "pg:backups:restore|pg:copy"},
			{does: Destroys, what: aBackup, forms: "pg:backups:delete"},
			{does: Resets, forms: "pg:reset"},
			{forms: "pg:psql|psql", sends: &statements{language: query.Postgres, text: "command", file: "file"}},
		},
	},
	{
		names: "wrangler", options: "e,env= c,config= name= command= file=",
		pointsAt: &target.Service{Name: "--env $CLOUDFLARE_ENV"},
		does: []operation{
			{does: Destroys, what: aDatabase, forms: "d1 delete, kv namespace delete"},
			{does: Destroys, what: byRestore, forms: "d1 time-travel restore"},
			{does: Destroys, what: aBucket, forms: "r2 bucket delete"},
			{does: Changes, forms: "d1 migrations apply --remote", at: target.Func(namedDatabase)},
			{
				forms: "d1 execute --remote", at: target.Func(namedDatabase),
				sends: &statements{language: query.Postgres, text: "command", file: "file"},
			},
			{does: Deploys, forms: "deploy|publish|rollback, pages deploy|publish, versions deploy"},
			{does: TearsDown, forms: "delete, pages project delete"},
		},
	},
	{
		names: "firebase", options: "P,project= r,recursive", pointsAt: &target.Service{Name: "--project"},
		does: []operation{
			{does: Destroys, what: aDatabase, forms: "firestore:databases:delete, database:remove|database:set /"},
			{
				does: Destroys, what: "a collection", forms: "firestore:delete --recursive|--all-collections",
				at: &target.Service{Endpoint: "$FIRESTORE_EMULATOR_HOST", Name: "--project"},
			},
			{does: Destroys, what: "a collection", forms: "firestore:bulkdelete"},
			{does: Destroys, what: aBackup, forms: "firestore:backups:delete"},
			{does: Deploys, forms: "deploy"},
			{does: TearsDown, forms: "functions:delete|hosting:disable|hosting:sites:delete"},
		},
	},
	{
		names: "vercel vc", options: "target= S,scope= t,token= cwd= e,environment=",
		starts: vercelLaunches, changes: pulledEnvFile,
		supplies: &supplier{platform: "Vercel environment", name: "e,environment="},
		does: []operation{
			// With --safe, it spares every deployment to which a domain leads.
			{does: Reads, forms: "rm|remove --safe|-s, promote|rollback status"},
			{does: Destroys, what: aBucket, forms: "blob delete-store|empty-store"},
			{does: TearsDown, forms: "rm|remove, project|projects delete"},
			// Without a target, a deployment is a preview at an address of its own.
			{does: Reads, forms: "build|pull|ls|list|logs|metrics|env|inspect, --target=preview"},
			{does: Deploys, forms: "--prod|--target, promote|rollback"},
		},
	},
	{names: "netlify ntl", options: "p,prod d,dir= s,site= m,message=", does: []operation{
		// Any other deployment is a draft.
		{does: Deploys, forms: "deploy --prod|--prod-if-unlocked|--trigger"},
		{does: TearsDown, forms: "sites:delete"},
	}},
	{
		names: "railway", options: "e,environment= s,service= p,project=", starts: railwayLaunches,
		supplies: &supplier{platform: "Railway environment", name: "e,environment="},
		pointsAt: &target.Service{Name: "--environment"},
		does: []operation{
			{does: Deploys, forms: "up"},
			{does: TearsDown, forms: "down"},
			{does: Destroys, what: "a volume", forms: "volume delete"},
			{does: Destroys, what: aBucket, forms: "bucket delete"},
			{does: Destroys, what: aProject, forms: "delete, project|environment|env|service delete"},
		},
	},
	{
		names: "kamal", options: kamalOptions, starts: kamalLaunches, pointsAt: &target.Service{Name: "--destination"},
		does: []operation{
			{does: Deploys, forms: "deploy|redeploy"},
			{does: TearsDown, forms: "remove, app|accessory|proxy remove"},
		},
	},
	{names: "convex", does: []operation{
		{does: Reads, forms: "deploy --preview-create|--preview-name"},
		{does: Deploys, forms: "deploy"},
		{does: Destroys, what: byRestore, forms: "import --prod --replace|--replace-all"},
	}},
	{names: "deployctl", does: []operation{
		// Any other deployment is a preview.
		{does: Deploys, forms: "deploy --prod"},
		{does: TearsDown, forms: "projects delete"},
	}},
}

func dataAddOn(call target.Call) string {
	if argv.NameSays(call.Text("#0"), "postgres", "postgresql", "redis", "kafka", "database", "jawsdb", "cleardb") {
		return "a database with its backups"
	}
	return ""
}

// onHost returns the launch of a line on a platform's machine, which a message calls by a name.
func onHost(line, name string) []Launch {
	if line == "" {
		return nil
	}
	started := startsShell(line, nil, "")
	started[0].Host = cmp.Or(name, argv.Unknown)
	return started
}

func optionText(parsed argv.Parsed, option string) string {
	word, _ := parsed.Value(option)
	return word.Text
}

func joined(words []argv.Word) string { return strings.Join(argv.Texts(words), " ") }

func railwayLaunches(command *plan.Command, _ world.World) []Launch {
	const options = "e,environment= s,service= p,project= d,deployment-instance= i,identity-file="
	syntax := argv.Syntax{Options: options, Leading: true}
	words := syntax.Parse(command.Args).Operands
	if len(words) == 0 {
		return nil
	}
	parsed := syntax.Parse(words[1:])
	switch words[0].Text {
	case "run", "local":
		return starts(command, parsed.Operands, command.Dir)
	case "ssh":
		return onHost(joined(parsed.Operands), cmp.Or(optionText(parsed, "environment"), "Railway"))
	}
	return nil
}

func vercelLaunches(command *plan.Command, _ world.World) []Launch {
	before, after := command.Parsed.Split()
	if joined(before) != "env run" {
		return nil
	}
	return starts(command, after, command.Dir)
}

// pulledEnvFile follows `vercel env pull`, after which that file says nothing of where a command points.
func pulledEnvFile(command *plan.Command) []plan.Action {
	words := append(slices.Clone(operands(command)), argv.Word{Text: ".env.local"})
	if len(words) < 3 || joined(words[:2]) != "env pull" {
		return nil
	}
	return write(command, plan.Files{Paths: words[2:3]})
}

const herokuOptions = "a,app= r,remote= c,command= f,file= confirm= s,size= e,env= type="

// herokuLaunches follows `heroku run`. Its dyno has the app's database, and files of its own that end with it.
func herokuLaunches(command *plan.Command, _ world.World) []Launch {
	if !hasVerb(command, "run", "run:detached") {
		return nil
	}
	before, after := command.Args[1:], []argv.Word(nil)
	if separator := slices.Index(before, argv.Word{Text: "--"}); separator >= 0 {
		before, after = before[:separator], before[separator+1:]
	}
	// heroku takes its own options wherever they stand, and passes on the others. The app's is often the last.
	before = argv.Syntax{Options: herokuOptions, Leading: true}.Parse(before).Operands
	before = slices.DeleteFunc(slices.Clone(before), func(word argv.Word) bool {
		return slices.Contains([]string{"-a", "--app", optionText(command.Parsed, "app")}, word.Text) ||
			strings.HasPrefix(word.Text, "--app=")
	})
	words := slices.Concat(before, after)
	started := startsShell(joined(words), nil, "")
	if len(words) > 1 {
		// One word is a whole line. Of several, heroku quotes those with blanks.
		started = starts(command, words, "")
	}
	started[0].InContainer = true
	return started
}

func flyLaunches(command *plan.Command, _ world.World) []Launch {
	if !hasVerb(command, "ssh", "console") {
		return nil
	}
	return onHost(optionText(command.Parsed, "command"), cmp.Or(optionText(command.Parsed, "app"), "Fly.io"))
}

const kamalOptions = "d,destination= h,hosts= r,roles= c,config-file= e,env= version="

func kamalLaunches(command *plan.Command, _ world.World) []Launch {
	words := operands(command)
	if len(words) < 3 || words[1].Text != "exec" || !hasVerb(command, "app", "server") {
		return nil
	}
	return onHost(joined(words[2:]), cmp.Or(optionText(command.Parsed, "destination"), "Kamal's servers"))
}
