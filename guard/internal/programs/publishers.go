package programs

import (
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/target"
)

var npmRegistry = &target.Service{Endpoint: "--registry $npm_config_registry $NPM_CONFIG_REGISTRY"}

var (
	publishes    = []operation{{does: Publishes, forms: "publish"}}
	npmPublishes = []operation{{does: Publishes, forms: "publish|unpublish, workspace * publish"}}
)

// publishers are the tools that put packages, images and releases where others fetch them.
var publishers = []program{
	{names: "jsr changeset ovsx flit", does: publishes},
	{names: "vsce", does: []operation{{does: Publishes, forms: "publish|unpublish"}}},
	{names: "maturin", does: []operation{{does: Publishes, forms: "publish|upload"}}},
	{names: "cargo", options: "registry= index= p,package= manifest-path= D,database-url=", does: []operation{
		{does: Reads, forms: "publish -n, yank --undo, --no-run"},
		{does: Publishes, forms: "publish|yank", at: &target.Service{Endpoint: "--index", Profile: "--registry"}},
		{does: Resets, forms: "sqlx database|db drop|reset", at: rustApp},
		{does: Changes, forms: "test, nextest run", at: testRun},
	}},
	{
		names: "twine", options: "r,repository= repository-url= u= p=",
		pointsAt: &target.Service{
			Endpoint: "--repository-url $TWINE_REPOSITORY_URL", Profile: "--repository $TWINE_REPOSITORY",
		},
		does: []operation{{does: Publishes, forms: "upload"}},
	},
	{
		names: "gem", options: "host=", pointsAt: &target.Service{Endpoint: "--host $RUBYGEMS_HOST"},
		does: []operation{{does: Publishes, forms: "push|yank"}},
	},
	{
		names: "nuget", options: "Source,src,source=", hasOneDashOptions: true, pointsAt: nugetFeed,
		does: []operation{{does: Publishes, forms: "push"}},
	},
	{names: "dotnet", options: "s,source= connection= p,project= c,context=", does: []operation{
		{does: Publishes, forms: "nuget push", at: nugetFeed},
		{does: Resets, forms: "ef database drop, ef database update 0", at: dotnetApp},
		{does: Changes, forms: "ef database update", at: dotnetApp},
	}},
	{names: "dotnet-ef", options: "connection= p,project= c,context=", pointsAt: dotnetApp, does: []operation{
		{does: Resets, forms: "database drop, database update 0"},
		{does: Changes, forms: "database update"},
	}},
	{names: "mvn mvnw mvnd", options: mavenOptions, hasOneDashOptions: true, does: []operation{
		{does: Reads, forms: "--DaltDeploymentRepository=*::file:*|--Dmaven.deploy.skip=true"},
		{does: Publishes, forms: "** deploy"},
		{does: Resets, forms: "** flyway:clean|liquibase:dropAll"},
	}},
	{names: "gradle gradlew gradlew.bat", options: "x,exclude-task= p,project-dir= group= task=", does: []operation{
		{does: Reads, forms: "help, -m"},
		{does: Publishes, forms: "** publish|*:publish"},
		{does: Resets, forms: "** flywayClean"},
	}},
	{names: "pod", does: []operation{{does: Publishes, forms: "trunk push"}}},
	{names: "dart flutter", does: []operation{{does: Reads, forms: "-n"}, {does: Publishes, forms: "pub publish"}}},
	{names: "goreleaser", options: "skip= f,config=", does: []operation{
		{does: Reads, forms: "build|b, --snapshot|--draft|--skip=*publish*"},
		{does: Publishes, forms: "release|r, --clean"},
	}},
	{names: "glab", options: "R,repo=", does: []operation{
		{does: Publishes, forms: "release create|upload|delete"},
		{does: Destroys, what: aRepository, forms: "repo|project delete"},
	}},
}

const mavenOptions = "P,activate-profiles= pl,projects= rf,resume-from= f,file= s,settings="

// pythonIndex locates the index of uv, poetry and their likes, whose entries end their options at the subcommand.
func pythonIndex(call target.Call) target.Target {
	call = call.WithOptions(argv.Syntax{Options: "publish-url= index,r,repo,repository="})
	return (&target.Service{Endpoint: "--publish-url $UV_PUBLISH_URL", Profile: "--repository"}).Locate(call)
}

var (
	nugetFeed = &target.Service{Endpoint: "--source"}
	dotnetApp = &target.App{URL: "--connection", Stage: "$ASPNETCORE_ENVIRONMENT"}
)

var gitHubOperations = []operation{
	{does: Publishes, forms: "release edit --draft=false"},
	{does: Reads, forms: "release create|new --draft"},
	{does: Publishes, forms: "release create|new|upload|delete"},
	{does: Destroys, what: aRepository, forms: "repo delete"},
	{does: Reads, forms: "api repos/*/*/*|/repos/*/*/*"},
	{does: Destroys, what: aRepository, forms: "api repos/*/*|/repos/*/* --method=DELETE"},
}
