package programs

import (
	"strings"

	"guard/guard/internal/programs/target"
)

// bucketTools are the programs that keep files in buckets, or backups in a store.
var bucketTools = []program{
	{names: "gsutil", options: "r,R,recursive o= h= x= y= j=", pointsAt: anyBucket, does: []operation{
		{does: Reads, forms: "rsync -n"},
		{does: Destroys, what: aBucket, forms: "rb, delete --recursive"},
		{does: Destroys, forms: "delete", finds: takesAllBelow},
		{does: Destroys, what: aBucket, forms: "rsync -d", at: anyMirror},
	}},
	{
		names: "s3cmd", options: "r,recursive c,config= host= host-bucket= region= exclude= include=",
		pointsAt: &target.Bucket{Path: "#0", In: s3cmd},
		does: []operation{
			{does: Reads, forms: "-n"},
			{does: Destroys, what: aBucket, forms: "rb, delete --recursive"},
			{does: Destroys, what: aBucket, forms: "sync --delete-removed", at: &target.Bucket{Path: "#1", In: s3cmd}},
		},
	},
	{names: "azcopy", options: "delete-destination=", does: []operation{
		{does: Destroys, what: aBucket, forms: "delete --recursive", at: anyBucket},
		{does: Destroys, what: aBucket, forms: "sync --delete-destination=true", at: anyMirror},
	}},
	{
		names: "rclone", pointsAt: &target.Store{Path: "#0", Endpoint: rcloneEndpoint},
		options: "n,dry-run config= include= exclude= f,filter= include-from= exclude-from= filter-from= files-from= " +
			"transfers= checkers= retries= tpslimit= bwlimit= min-age= max-age= min-size= max-size= max-depth= " +
			"max-delete= log-file= log-level= stats= backup-dir= s3-endpoint= s3-provider=",
		does: []operation{
			{does: Reads, forms: "--dry-run, sync --backup-dir"},
			{does: Destroys, what: aBucket, forms: "purge|delete"},
			{does: Destroys, what: aBucket, forms: "sync", at: &target.Store{Path: "#1", Endpoint: rcloneEndpoint}},
		},
	},
	{
		names: "mc mcli", options: "r,recursive C,config-dir= older-than= newer-than= exclude= region=",
		does: []operation{
			{does: Reads, forms: "--fake"},
			{does: Destroys, what: aBucket, forms: "rb, rm --recursive", at: &target.Alias{Path: "#0"}},
			{does: Destroys, what: aBucket, forms: "mirror --remove", at: &target.Alias{Path: "#1"}},
		},
	},
	{
		names: "restic", options: "r,repo= n,dry-run p,password-file= o,option= host= tag= path=",
		pointsAt: &target.Store{Path: "--repo $RESTIC_REPOSITORY"},
		does:     []operation{{does: Reads, forms: "--dry-run"}, {does: Destroys, what: aBackup, forms: "forget"}},
	},
}

const rcloneEndpoint = "--s3-endpoint $RCLONE_S3_ENDPOINT"

var (
	s3cmd = &target.Service{Endpoint: "--host"}
	// anyBucket is the first operand, and anyMirror the second, which is where a mirror deletes.
	anyBucket = &target.Bucket{Path: "#0", In: anyService}
	anyMirror = &target.Bucket{Path: "#1", In: anyService}
)

// takesAllBelow finds gs://shop/**, which needs no option to take a whole tree.
func takesAllBelow(call target.Call) string {
	if strings.Contains(call.Text("#0"), "**") {
		return aBucket
	}
	return ""
}
