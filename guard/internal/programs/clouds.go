package programs

import (
	"cmp"
	"slices"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/target"
	"guard/guard/internal/world"
)

// clouds are the tools of the big clouds, and of stores for secrets.
var clouds = []program{
	{
		names: "aws", options: awsOptions, starts: awsLaunches, kubeContext: addedCloudContext, pointsAt: aws,
		does: []operation{
			{does: Reads, forms: "** help, --generate-cli-skeleton|--no-execute-changeset"},
			// Even an empty bucket takes its settings along, and frees its name for anyone.
			{does: Destroys, what: aBucket, forms: "s3 rb, s3 rm --recursive", at: awsBucket},
			{does: Destroys, what: aBucket, forms: "s3 sync --delete", at: &target.Bucket{Path: "#1", In: aws}},
			{does: Destroys, what: aBucket, forms: "s3api delete-bucket, efs delete-file-system"},
			{does: Destroys, what: aDatabase, forms: "rds|docdb|neptune delete-db-instance|delete-db-cluster, " +
				"dynamodb|keyspaces delete-table|delete-keyspace, redshift delete-cluster, opensearch delete-domain, " +
				"elasticache delete-cache-cluster|delete-replication-group, lightsail delete-relational-database"},
			{does: Destroys, what: aBackup, forms: "dynamodb delete-backup, " +
				"backup delete-recovery-point|delete-backup-vault, " +
				"rds|docdb|neptune|redshift|elasticache|ec2|lightsail delete-*snapshot"},
			{does: Destroys, what: aMachine, forms: "ec2 terminate-instances|delete-volume, lightsail delete-instance"},
			{does: Destroys, what: aCluster, forms: "eks|ecs|kafka delete-cluster"},
			{does: Destroys, what: aProject, forms: "cloudformation delete-stack, cognito-idp delete-user-pool"},
			{does: Destroys, what: aRepository, forms: "ecr|codecommit delete-repository"},
			// Without that option, a secret can be restored for at least a week.
			{does: Destroys, what: aSecret, forms: "secretsmanager delete-secret --force-delete-without-recovery, " +
				"kms schedule-key-deletion, ssm delete-parameter|delete-parameters"},
			{does: Deploys, forms: "cloudformation deploy"},
		},
	},
	{
		names: "gcloud", tracks: "alpha|beta", starts: gcloudLaunches, kubeContext: addedCloudContext, pointsAt: gcloud,
		options: "project= account= configuration= format= verbosity= zone= region= x,exclude= command= r,R,recursive",
		does: []operation{
			{does: Destroys, what: aBucket, forms: "storage rm --recursive, storage buckets delete", at: gcloudBucket},
			{does: Destroys, forms: "storage rm", finds: takesAllBelow, at: gcloudBucket},
			{
				does: Destroys, what: aBucket, forms: "storage rsync --delete-unmatched-destination-objects",
				at: &target.Bucket{Path: "#1", In: gcloud},
			},
			{does: Destroys, what: aBucket, forms: "filestore instances delete"},
			{does: Destroys, what: aDatabase, forms: "sql|spanner|bigtable|redis instances delete, " +
				"sql|spanner|firestore databases delete, firestore bulk-delete, alloydb clusters delete, " +
				"bigtable tables delete, bigtable instances tables delete"},
			{does: Destroys, what: byRestore, forms: "sql backups restore"},
			{does: Destroys, what: aBackup, forms: "sql|spanner|firestore backups delete, compute snapshots delete"},
			{does: Destroys, what: aMachine, forms: "compute instances|disks delete"},
			{does: Destroys, what: aCluster, forms: "container clusters delete"},
			{does: Destroys, what: aProject, forms: "projects delete"},
			{does: Destroys, what: aRepository, forms: "artifacts repositories delete, source repos delete"},
			{does: Destroys, what: aSecret, forms: "secrets delete, secrets versions destroy, " +
				"kms keys versions destroy"},
			{does: Deploys, forms: "app|run|functions|workflows deploy, run jobs deploy, deploy releases create"},
			{does: TearsDown, forms: "app|run services delete, run jobs delete, functions|workflows delete"},
		},
	},
	{
		names: "az", kubeContext: addedCloudContext, pointsAt: target.Func(target.Azure),
		options: "n,name= g,resource-group= subscription= o,output= query= connection-string= account-name= " +
			"blob-endpoint= delete-destination= delete-backup-data=",
		does: []operation{
			// Unlike other tools, this one mirrors with deletion unless it is told not to.
			{does: Reads, forms: "storage blob sync --delete-destination=false"},
			{does: Destroys, what: aBucket, forms: "storage account|container|share|fs delete, storage blob sync, " +
				"storage blob|file delete-batch, storage fs directory delete, storage remove --recursive"},
			{does: Destroys, what: aDatabase, forms: "sql db|server|mi|midb delete, storage table delete, " +
				"postgres|mysql db|server|flexible-server delete, postgres|mysql flexible-server db delete, " +
				"redis|cosmosdb delete, cosmosdb sql|mongodb database|container|collection delete"},
			{does: Destroys, what: aBackup, forms: "snapshot delete, backup vault delete, " +
				"backup protection disable --delete-backup-data"},
			{does: Destroys, what: aMachine, forms: "vm|disk delete"},
			{does: Destroys, what: aCluster, forms: "aks delete"},
			{does: Destroys, what: aProject, forms: "group delete"},
			{does: Destroys, what: aRepository, forms: "acr|repos delete, acr repository delete --repository"},
			// Until it is purged, what is deleted from a key vault can be recovered.
			{does: Destroys, what: aSecret, forms: "keyvault purge, keyvault secret|key|certificate purge"},
			{does: Deploys, forms: "webapp deploy|up"},
			{does: TearsDown, forms: "webapp delete"},
		},
	},
	{names: "doctl", options: "t,access-token= context=", kubeContext: addedCloudContext, does: []operation{
		{does: Destroys, what: aDatabase, forms: "database*|db|dbs delete, database*|db|dbs db delete"},
		{does: Destroys, what: aBackup, forms: "compute snapshot delete"},
		{does: Destroys, what: aMachine, forms: "compute droplet|volume delete"},
		{does: Destroys, what: aCluster, forms: "kubernetes|kube|k8s|k cluster|clusters|c delete"},
		{does: Destroys, what: aProject, forms: "apps|app delete"},
		{does: Destroys, what: aRepository, forms: "registry|registries|reg delete"},
	}},
	{
		names: "vault bao", options: "address= namespace= mount=", hasOneDashOptions: true,
		pointsAt: &target.Client{Host: "--address $BAO_ADDR $VAULT_ADDR"},
		does: []operation{
			{does: Destroys, what: aSecret, forms: "kv destroy, kv metadata delete, secrets disable"},
		},
	},
}

const awsOptions = "profile= region= endpoint-url= output= query= color= cli-read-timeout= cli-connect-timeout= " +
	"name= db-instance-identifier= db-cluster-identifier= command= cluster= " +
	"exclude= include= acl= sse= sse-kms-key-id= storage-class= source-region= page-size= metadata= " +
	"metadata-directive= cache-control= expires= content-type= content-encoding= content-disposition="

var (
	aws = &target.Service{
		Endpoint: "--endpoint-url $AWS_ENDPOINT_URL_* $AWS_ENDPOINT_URL", Profile: "--profile $AWS_PROFILE",
	}
	gcloud = &target.Service{
		Endpoint: "$CLOUDSDK_API_ENDPOINT_OVERRIDES_*", Profile: "--configuration $CLOUDSDK_ACTIVE_CONFIG_NAME",
		Name: "--project $CLOUDSDK_CORE_PROJECT",
	}
	awsBucket    = &target.Bucket{Path: "#0", In: aws}
	gcloudBucket = &target.Bucket{Path: "#0", In: gcloud}
)

func awsLaunches(command *plan.Command, _ world.World) []Launch {
	if !hasWord(command, "execute-command") {
		return nil
	}
	return onHost(optionText(command.Parsed, "command"), cmp.Or(optionText(command.Parsed, "cluster"), "ECS"))
}

func gcloudLaunches(command *plan.Command, _ world.World) []Launch {
	before, after := command.Parsed.Split()
	verb := slices.Index(before, argv.Word{Text: "ssh"})
	if verb < 0 || verb+1 == len(before) {
		return nil
	}
	// What follows -- goes to ssh, which takes its first operand for the command.
	line := joined(argv.Syntax{Options: sshOptions, Leading: true}.Parse(after).Operands)
	return onHost(cmp.Or(optionText(command.Parsed, "command"), line), before[verb+1].Text)
}
