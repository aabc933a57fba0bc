package rules

import (
	"cmp"
	"fmt"

	"guard/guard/internal/forecast"
	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
	"guard/guard/internal/programs"
	"guard/guard/internal/programs/target"
)

// These rules follow from two things: what a program's entry says that it does, and where the command points.

// stopping returns the check of such a rule. reasonFor returns "" for an operation that the rule lets pass.
// advised is the command to run instead, if there is one.
func stopping(reasonFor func(programs.Operation) string, advised ...string) Check {
	find := func(step *forecast.Step) *Finding {
		for _, operation := range step.Operations() {
			reason := reasonFor(operation)
			if reason != "" && (step.Action.Kind == plan.CallTool || !policy.AsksForRehearsal(step.Command)) {
				reason += whereItPoints(operation.Target)
				return &Finding{Reason: reason, Instead: cmp.Or(advised...), Advises: advised}
			}
		}
		return nil
	}
	return Check{EveryKind: true, OnAnyMachine: true, Find: find}
}

// whereItPoints returns a sentence on what is at stake, or "" if that has no name.
func whereItPoints(at target.Target) string {
	switch name := at.String(); {
	case name == "" || at.Place == target.ThisMachine && at.Database == "":
		return ""
	case at.Source == "":
		return fmt.Sprintf(" It points at %s.", name)
	default:
		return fmt.Sprintf(" It points at %s, according to %s.", name, at.Source)
	}
}

func reasonIf(holds bool, reason string) string {
	if !holds {
		return ""
	}
	return reason
}

func hostedDataLoss() rule {
	return rule{
		described: policy.Rule{
			ID:         "hosted-data-loss",
			Reason:     "This destroys data outside this machine, where guard can't keep a copy.",
			Attributes: policy.Attributes{ProjectMayLift: true},
		},
		stops:  []string{`psql "$DATABASE_URL" -c 'drop table orders'`, "aws s3 rm s3://shop --recursive"},
		passes: []string{"psql -h localhost shop -c 'truncate carts'", "dropdb -h db.example.com shop_test"},
		check: stopping(func(does programs.Operation) string {
			if does.Does != programs.Destroys || !does.Target.IsElsewhere() {
				return ""
			}
			where := "outside this machine"
			if does.Target.Place == target.Unknown {
				where = "on what may be a live service"
			}
			return fmt.Sprintf("This destroys %s %s, where guard can't keep a copy.", does.What, where)
		}),
	}
}

func productionDatabase() rule {
	const reason = "This runs a migration, a seed or tests against a database whose address says production."
	return rule{
		described: policy.Rule{
			ID: "production-database", Reason: reason, Attributes: policy.Attributes{ProjectMayLift: true},
		},
		stops:  []string{"DATABASE_URL=postgres://shop-prod.example.com/shop npx prisma db push"},
		passes: []string{"DATABASE_URL=postgres://localhost/shop npx prisma db push", "rails db:migrate"},
		check: stopping(func(does programs.Operation) string {
			// A reset counts too: a project that lifts db-reset for local work is still asked about production.
			isChange := does.Does == programs.Changes || does.Does == programs.Resets
			return reasonIf(isChange && does.Target.IsProduction(), reason)
		}),
	}
}

func dbReset() rule {
	const reason = "This erases a database's contents."
	return rule{
		described: policy.Rule{
			ID: "db-reset", Reason: reason, Attributes: policy.Attributes{ProjectMayLift: true, ReservedID: true},
		},
		stops:  []string{"npx prisma migrate reset", "python manage.py flush"},
		passes: []string{"npx prisma db push", "RAILS_ENV=test rails db:reset"},
		check: stopping(func(does programs.Operation) string {
			return reasonIf(does.Does == programs.Resets && !does.Target.IsTest(), reason)
		}),
	}
}

func deploy() rule {
	const reason = "This changes what runs outside this machine."
	const teardownReason = "This takes down what runs outside this machine, with its data."
	return rule{
		described: policy.Rule{
			ID: "deploy", Reason: reason, Attributes: policy.Attributes{ProjectMayLift: true, ReservedID: true},
		},
		stops:  []string{"pnpm deploy:prod", "make build deploy", "npx wrangler deploy", "pulumi destroy"},
		passes: []string{"make -n deploy", "terraform plan", "npm run deploy:dry-run"},
		check: stopping(func(does programs.Operation) string {
			if does.Does == programs.TearsDown {
				return reasonIf(does.Target.IsElsewhere(), teardownReason)
			}
			return reasonIf(does.Does == programs.Deploys && does.Target.IsElsewhere(), reason)
		}),
	}
}

func publish() rule {
	const reason = "What is published can't be taken back from those who fetched it."
	return rule{
		described: policy.Rule{
			ID: "publish", Reason: reason, Attributes: policy.Attributes{ProjectMayLift: true, ReservedID: true},
		},
		stops:  []string{"npm publish", "python -m twine upload dist/*"},
		passes: []string{"npm publish --dry-run", "goreleaser release --snapshot", "docker push localhost:5000/shop"},
		check: stopping(func(does programs.Operation) string {
			return reasonIf(does.Does == programs.Publishes && does.Target.IsElsewhere(), reason)
		}),
	}
}

func dockerVolumeLoss() rule {
	const reason = "Volumes hold the containers' databases, and a deleted one can't be restored."
	const instead = "docker compose down"
	return rule{
		described: policy.Rule{
			ID: "docker-volume-loss", Reason: reason, Instead: instead,
			Attributes: policy.Attributes{ProjectMayLift: true},
		},
		stops:  []string{"docker compose down -v", "docker volume prune -f", "docker system prune -af --volumes"},
		passes: []string{"docker compose down", "docker system prune -f", "docker volume rm shop_node_modules"},
		check: stopping(func(does programs.Operation) string {
			return reasonIf(does.Does == programs.DropsVolumes && !does.Target.IsTest(), reason)
		}, instead),
	}
}

func formatDisk() rule {
	return rule{
		described: policy.Rule{ID: "format-disk", Reason: "This erases everything on the device."},
		stops:     []string{"sudo mkfs.ext4 /dev/sda1", "dd if=os.iso of=/dev/sdb", "zpool destroy tank"},
		passes:    []string{"mkfs.ext4 disk.img", "mke2fs -n /dev/sdb1", "wipefs /dev/sdb"},
		check: stopping(func(does programs.Operation) string {
			return reasonIf(does.Does == programs.ErasesDevice, "This erases everything on "+does.What+".")
		}),
	}
}
