package programs

import (
	"slices"
	"strings"

	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/target"
)

var erasesOperand = []operation{{does: ErasesDevice, finds: deviceOperand}}

// diskTools are the programs that erase a device or a pool. dd and shred do too, and are among the writers.
var diskTools = []program{
	{names: "mkfs mkfs.* mkswap blkdiscard newfs_*", does: erasesOperand},
	// Only to these does -n mean that nothing is written. To others it gives a label.
	{names: "mke2fs mkfs.ext2 mkfs.ext3 mkfs.ext4", options: "t= T= L= U= E= O= b= m= d=", does: []operation{
		{does: Reads, forms: "-n"},
		{does: ErasesDevice, finds: deviceOperand},
	}},
	{names: "mkfs.xfs", options: "L= d= l= m=", does: []operation{
		{does: Reads, forms: "-N"},
		{does: ErasesDevice, finds: deviceOperand},
	}},
	{names: "wipefs", options: "a,all n,no-act", does: []operation{
		{does: Reads, forms: "--no-act"},
		{does: ErasesDevice, forms: "--all", finds: deviceOperand},
	}},
	{names: "sgdisk", options: "Z,zap-all z,zap o,clear P,pretend", does: []operation{
		{does: Reads, forms: "--pretend"},
		{does: ErasesDevice, forms: "--zap-all|--zap|--clear", finds: deviceOperand},
	}},
	{names: "parted", does: []operation{{does: ErasesDevice, forms: "* mklabel|mktable", finds: deviceOperand}}},
	{names: "cryptsetup", does: []operation{
		{does: ErasesDevice, forms: "luksFormat|luksErase|erase", finds: deviceOperand},
	}},
	{names: "nvme", does: []operation{{does: ErasesDevice, forms: "format|sanitize", finds: deviceOperand}}},
	{names: "diskutil", does: []operation{
		{does: Reads, forms: "apfs deleteSnapshot|deletesnapshot"},
		{does: ErasesDevice, forms: "erase*|partition*|zero*|reformat, apfs erase*|delete*", finds: deviceOperand},
	}},
	{names: "zpool zfs", does: []operation{
		{does: Reads, forms: "-n, destroy *@*|*#*"},
		{does: ErasesDevice, forms: "destroy", what: "the pool or data set"},
	}},
	{names: "lvremove vgremove", options: "t,test", does: []operation{
		{does: Reads, forms: "--test"},
		{does: ErasesDevice, what: "the volume"},
	}},
}

const aDevice = "the device"

func deviceOperand(call target.Call) string {
	isDevice := func(word argv.Word) bool {
		name := word.Text
		if volume, isMounted := strings.CutPrefix(name, "/Volumes/"); isMounted {
			return !strings.Contains(strings.TrimSuffix(volume, "/"), "/")
		}
		// macOS names a disk without its folder, as in disk4s1.
		number, isDisk := strings.CutPrefix(name, "disk")
		isNumbered := isDisk && number != "" && strings.Trim(number, "0123456789s") == ""
		return isNumbered || strings.HasPrefix(name, "/dev/") && !isPseudoDevice(name)
	}
	if slices.ContainsFunc(call.Command.Parsed.Operands, isDevice) {
		return aDevice
	}
	return ""
}

func isPseudoDevice(name string) bool {
	return isSameVerb("/dev/shm/*|/dev/zram*|/dev/*random", name)
}

// ddDevice goes by the names of disks, since dd also writes to terminals, descriptors and other devices without data.
func ddDevice(call target.Call) string {
	const disks = "/dev/sd*|/dev/hd*|/dev/vd*|/dev/xvd*|/dev/nvme*|/dev/mmcblk*|/dev/disk*|/dev/rdisk*|/dev/md*|" +
		"/dev/mapper/*|/dev/dm-*"
	if output := ddOperand(call.Command, "of="); output != nil && isSameVerb(disks, output[0].Text) {
		return aDevice
	}
	return ""
}
