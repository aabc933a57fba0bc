package powershell

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/shell"
)

// cmdlet describes a command of PowerShell's own.
type cmdlet struct {
	name string
	// aliases are in lower case, with spaces between. Cmdlets that do the same for a plan count as aliases.
	aliases string
	read    func(*cmdletCall) shell.Result
	// parameters are listed as bind takes them.
	parameters string
}

// The parameters that the cmdlets for files share. The order decides what a shortened name means.
const (
	pathParameters = "path= literalpath,lp,pspath= "
	fileParameters = pathParameters + "recurse force filter= include= exclude= credential= stream= "
	textParameters = fileParameters + "value= encoding= nonewline "
	outParameters  = "filepath,path= literalpath,lp,pspath= encoding= width= inputobject= variable= delimiter= " +
		"append force noclobber,nooverwrite"
)

var cmdlets = []cmdlet{
	{"Set-Location", `cd chdir sl cd.. cd\ cd~`, setLocation, pathParameters + "stackname="},
	{"Push-Location", "pushd", pushLocation, pathParameters + "stackname="},
	{"Pop-Location", "popd", popLocation, "stackname="},
	{"Get-Location", "pwd gl", getLocation, ""},
	{"Join-Path", "", joinPath, "path= childpath= additionalchildpath="},
	{"Split-Path", "", splitPath, pathParameters + "parent leaf"},
	{"Get-Item", "gi resolve-path rvpa convert-path cvpa", getItem, fileParameters},
	{
		"Get-ChildItem", "gci ls dir", getChildItem,
		fileParameters + "depth= attributes= file,af directory,ad hidden,ah,h name",
	},
	{"Test-Path", "", testPath, fileParameters + "pathtype="},
	{"Get-Content", "gc cat type", getContent, textParameters + "totalcount,head,first= tail,last= raw"},
	{"Remove-Item", "ri rm del erase rd rmdir", removeItem, fileParameters},
	{"Move-Item", "mi move mv", moveItem, fileParameters + "destination="},
	{"Copy-Item", "cpi copy cp", copyItem, fileParameters + "destination= tosession= fromsession="},
	{"Rename-Item", "rni ren", renameItem, fileParameters + "newname="},
	{"New-Item", "ni", newItem, "path= itemtype,type= name= value,target= force"},
	{"mkdir", "md", newFolder, "path= name= force"},
	{"Set-Content", "", setContent, textParameters},
	{"Add-Content", "ac", setContent, textParameters},
	{"Clear-Content", "clc", setContent, fileParameters},
	{"Out-File", "", outFile, outParameters},
	{"Tee-Object", "tee", outFile, outParameters},
	{"Export-Csv", "epcsv", outFile, outParameters},
	{"Export-Clixml", "", outFile, outParameters + " depth="},
	{"Invoke-WebRequest", "iwr invoke-restmethod irm", download, "outfile="},

	// These run code or pass values on.
	{"ForEach-Object", "foreach %", forEachObject, "process,parallel= begin= end= membername= throttlelimit="},
	{"Where-Object", "where ?", whereObject, ""},
	{"Select-Object", "select", selectObject, "expandproperty= first= last= skip= property="},
	{"Sort-Object", "sort", passAll, ""},
	{"Out-String", "", passAll, ""},
	{"Write-Output", "echo write", writeOutput, "inputobject="},
	{"Write-Host", "write-error write-warning write-verbose", giveNothing, ""},
	{"Out-Host", "oh format-table ft format-list fl", giveNothing, ""},
	{"Out-Null", "", giveNothing, ""},
	{"Start-Sleep", "sleep", giveNothing, ""},
	{"Select-String", "sls", giveUnknown, ""},
	{"Set-StrictMode", "", setStrictMode, ""},
	{"Set-Variable", "sv set new-variable nv", setVariable, "name= value= scope= option="},
	{"Invoke-Expression", "iex", invokeExpression, "command="},
	{
		"Invoke-Command", "icm", invokeCommand,
		"scriptblock= computername,cn,hostname,session,vmname= argumentlist,args= credential=",
	},
	{
		"Start-Process", "saps start", startProcess,
		"filepath= argumentlist,args= workingdirectory= verb= windowstyle= " +
			"redirectstandardoutput,rso= redirectstandarderror,rse= redirectstandardinput,rsi= wait",
	},

	// These are planned as a program which does the same.
	{"Get-Process", "gps ps", getProcess, processParameters},
	{"Stop-Process", "spps kill", stopProcess, processParameters},
	{"Format-Volume", "", eraseDisk, ""},
	{"Clear-Disk", "", eraseDisk, ""},
	{"Remove-Partition", "", eraseDisk, ""},
	{"Expand-Archive", "", expandArchive, pathParameters + "destinationpath= force"},
	{"Compress-Archive", "", compressArchive, pathParameters + "destinationpath= compressionlevel= force"},
	{
		"Invoke-Sqlcmd", "", invokeSQLCmd,
		"query= serverinstance= database= username= password= inputfile= " +
			"credential= connectionstring=",
	},
	{"Remove-AzResourceGroup", "", removeResourceGroup, "name,resourcegroupname="},
}

// cmdletNamed returns the cmdlet with a name or alias, or the zero one.
func (r *reader) cmdletNamed(name string) cmdlet {
	name = strings.ToLower(name)
	if strings.HasPrefix(name, "microsoft.powershell.") {
		name = name[strings.IndexByte(name, '\\')+1:]
	}
	for _, known := range r.cmdlets {
		isAlias := strings.Contains(known.aliases, name) && slices.Contains(strings.Fields(known.aliases), name)
		if isAlias || strings.EqualFold(known.name, name) {
			return known
		}
	}
	return cmdlet{}
}

// cmdletCall is a call of a cmdlet that is being read.
type cmdletCall struct {
	reader  *reader
	call    call
	passed  bound
	command *plan.Command
	// before is the state in which it starts, and at the one that it has reached.
	before, at shell.State
}

func (r *reader) cmdlet(known cmdlet, called call, at shell.State) shell.Result {
	current := &cmdletCall{reader: r, call: called, passed: bind(known.parameters, called.arguments), before: at}
	words := append(argv.Words(known.name), r.wordsOf(called.arguments)...)
	current.command = at.Command(words, called.source, called.streams)
	current.command.IsBuiltIn = true
	result := r.planner.Run(current.command, at, func(_ *plan.Command, started shell.State) (shell.Result, bool) {
		current.at = started
		if current.onlyPretends() {
			return shell.Succeeds(started), true
		}
		current.forgetOutputVariables()
		return known.read(current), true
	})
	if current.stopsOnError() {
		result.Failed = r.planner.Jump(shell.Exit, shell.Succeeds(result.Failed).Negated()).Failed
	}
	return result
}

// forgetOutputVariables notes the variables that the common parameters fill.
func (c *cmdletCall) forgetOutputVariables() {
	for _, parameter := range []string{"outvariable", "pipelinevariable"} {
		if name, isGiven := c.passed.named[parameter]; isGiven {
			c.at = c.reader.set(joined(name), argv.UnknownWords(), c.at)
		}
	}
}

// onlyPretends reports whether -WhatIf is in force for a cmdlet that has it.
func (c *cmdletCall) onlyPretends() bool {
	if _, isGiven := c.passed.named["whatif"]; isGiven {
		return c.passed.isOn("whatif")
	}
	verb, noun, _ := strings.Cut(c.command.Name, "-")
	changesFiles := verb != "Get" && (noun == "Item" || noun == "Content" || noun == "File")
	return changesFiles && truthOf(c.at.Variables.Elements(whatIfPreference)) == yes
}

func (c *cmdletCall) stopsOnError() bool {
	action, isGiven := c.passed.named["erroraction"]
	if !isGiven {
		action = c.before.Variables.Elements(errorPreference)
	}
	return equals(action, argv.Words("Stop")) == yes
}

// mayFail is the result of a cmdlet that is expected to succeed.
func (c *cmdletCall) mayFail() shell.Result { return shell.MayFail(c.before, c.at) }

// gives is the result of a cmdlet that only works out values.
func (c *cmdletCall) gives(output values) shell.Result {
	c.reader.emit(output...)
	return shell.Succeeds(c.at)
}
