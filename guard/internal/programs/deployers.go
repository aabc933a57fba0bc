package programs

import "guard/guard/internal/programs/target"

// anyService is a platform or a registry of which the line says nothing.
var anyService = &target.Service{}

// onAWS is for the tools that take their account and their emulator from the variables of AWS.
var onAWS = &target.Service{Endpoint: "$AWS_ENDPOINT_URL", Profile: "--stage --profile $AWS_PROFILE"}

// deployers are the tools that change what runs on other machines. Those of one host are in clouds and platforms.
var deployers = []program{
	{names: "terraform tofu", normalize: followChdir, does: []operation{
		{does: Deploys, forms: "apply"},
		{does: TearsDown, forms: "destroy"},
	}},
	{names: "terragrunt", options: "working-dir,terragrunt-working-dir= filter=", does: []operation{
		{does: Deploys, forms: "** apply"},
		{does: TearsDown, forms: "** destroy"},
	}},
	{
		names: "pulumi", options: "s,stack= C,cwd= m,message=",
		pointsAt: &target.Service{Profile: "--stack $PULUMI_STACK"},
		does: []operation{
			{does: Reads, forms: "--preview-only"},
			{does: Deploys, forms: "up|update"},
			{does: TearsDown, forms: "destroy|down|dn, stack delete --force|-f"},
		},
	},
	{names: "cdk cdktf", options: "profile= a,app= c,context= m,method=", pointsAt: onAWS, does: []operation{
		{does: Reads, forms: "--no-execute|--method=prepare-change-set"},
		{does: Deploys, forms: "deploy|apply"},
		{does: TearsDown, forms: "destroy"},
	}},
	{names: "sam", options: "profile= region= stack-name= config-env=", pointsAt: onAWS, does: []operation{
		{does: Reads, forms: "--no-execute-changeset"},
		{does: Deploys, forms: "deploy"},
		{does: TearsDown, forms: "delete"},
	}},
	{
		names: "serverless sls sst", options: "s,stage= aws-profile,profile= r,region=", pointsAt: onAWS,
		does: []operation{
			{does: Reads, forms: "deploy list"},
			{does: Deploys, forms: "deploy"},
			{does: TearsDown, forms: "remove"},
		},
	},
	{names: "eb", does: []operation{{does: Deploys, forms: "deploy"}, {does: TearsDown, forms: "terminate"}}},
	{names: "amplify", does: []operation{
		// This is no synonym of delete: it takes a feature out of the project's files.
		{does: Reads, forms: "remove"},
		{does: Deploys, forms: "publish"},
		{does: TearsDown, forms: "delete, env remove"},
	}},
	{
		names: "azd", options: "e,environment= C,cwd=", pointsAt: &target.Service{Name: "--environment"},
		does: []operation{{does: Deploys, forms: "up|deploy"}, {does: TearsDown, forms: "down"}},
	},
	{names: "opennextjs-cloudflare", does: []operation{{does: Deploys, forms: "deploy"}}},
	{names: "cap", does: []operation{{does: Reads, forms: "-n"}, {does: Deploys, forms: "* deploy"}}},
	{names: "mkdocs", does: []operation{{does: Deploys, forms: "gh-deploy"}}},
	{names: "gh-pages", options: "d,dist= n,no-push", does: []operation{
		{does: Reads, forms: "--no-push"},
		{does: Deploys, forms: "--dist"},
	}},
}

// migrationScripts include those named after `prisma migrate deploy`, which only applies migrations.
const migrationScripts = "*migrate:deploy|*migration:deploy|*migrations:deploy|prisma:deploy|db:deploy|" +
	"migrate|seed|db:migrate|db:push|db:seed|db-migrate|db-seed"

const teardownScripts = "destroy|destroy:*|destroy-*|undeploy|undeploy:*|undeploy-*"

// unreadScript lets a name count only where guard can't see into the script, since many a "destroy" is for local work.
func unreadScript(call target.Call) string {
	if len(call.Later) > 0 && isRunBy(call.Later[0], call.Command) {
		return ""
	}
	return "what the script has deployed"
}

// deployScripts are the names that projects give their tasks. The exemption deploy-lookalike has the harmless ones.
var deployScripts = []operation{
	{does: Reads, forms: "-n|--show|--summary|--dryRun"},
	{does: Deploys, forms: "deploy, run ** deploy, run-script deploy"},
	{does: Changes, forms: migrationScripts + ", run ** " + migrationScripts, at: anyApp},
	{does: Deploys, forms: "run ** *:deploy"},
	{does: TearsDown, forms: teardownScripts + ", run ** " + teardownScripts, finds: unreadScript},
}

// scriptNames are those of package scripts and of make's targets.
var scriptNames = []operation{
	{does: Changes, forms: migrationScripts, at: anyApp},
	{does: Deploys, forms: "deploy|deploy:*|deploy-*|deploy_*|deploy/*|*:deploy"},
	{does: TearsDown, forms: teardownScripts, finds: unreadScript},
	{does: Reads, forms: "test:*lint*|test:type*|test:tsc|test:format*|test:prettier"},
	{does: Changes, forms: "test|test:*", at: testRun},
}
