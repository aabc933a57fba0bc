package journal

// The lists are texts, which cost the hook nothing at its start. Each word has a space before it.

// vocabulary has the words that commands are made of. It leaves out the usual default passwords, such as "admin",
// "postgres" and "changeme". A word that is missing is merely masked.
const vocabulary = programs + shellWords + verbs + nouns + optionWords + values + fileWords

const programs = `
 accelerate ansible apt argocd artisan awk aws az base64 bash black blkdiscard bq brew bun bundle bunx cargo cat cd
 changeset chgrp chmod chown cmd composer cp curl cut date dd del deno diff diskutil doas docker dotnet dropdb du
 duckdb dvc echo egrep eksctl erase eslint fd find firebase fly flyctl gcloud gem gh git glab go gofmt golangci gradle
 grep gsutil guard gzip hatch head helm heroku icacls java jest jq just kamal kill killall kubectl lerna less ln ls
 make mariadb mise mkdir mkfs mktemp mongosh mv mvn mysql mysqladmin netlify nice nl node nohup npm npx nuget nx oc
 perl pgrep php pidof pip pip3 pkill playbook pnpm podman poetry popd powershell prettier printf prisma ps psql pulumi
 pushd pwsh pytest python python3 rails rake rd redis ren rg rm rmdir robocopy rsync ruby ruff rustc scp sed sh shred
 sleep sort sqlite3 ssh stat sudo supabase systemctl tail takeown tar taskkill tee terraform tofu touch tr truncate
 tsc tsx turbo twine uniq unlink unzip uv uvx valkey vercel vite vitest wc wget which wipefs wrangler wsl xargs xcopy
 yarn zip zsh
`

const shellWords = `
 case childitem command content do done elif else eof erroraction esac eval exec exit export fi for foreach function
 if in invoke item literalpath location multiedit notebookedit null object out pipefail process recurse return select
 set silentlycontinue source string then time timeout unset until whatif where while
`

const verbs = `
 add amend annotate api apply approve attach bench bisect blame branch build cache check checkout checks cherry ci
 clean clear clone close comment commit compose compute config configure connect continue copy cordon create debug
 delete deploy describe destroy disable doctor down download drain drop dump edit enable expire fetch filter fix flush
 flushall flushdb fmt forget format fresh gc gen generate get help hook import info init inspect install issue launch
 link lint list load log login logout logs manage merge migrate migration migrations mod modify move new pack parse
 patch pick plan pop pr prune publish pull purge push put rb read rebase reflog refresh release remote remove rename
 replace reset restart restore rev revert rollback rollout run save scale search seed serve show stage start stash
 status stop submodule switch sync tag terminate test tidy typecheck undo uninstall unpublish up update upgrade upload
 use validate verify version vet view watch wipe worktree write yank
`

const nouns = `
 account addons app apps args bucket buckets cli cloudformation cluster clusters configmap container containers
 context cronjob data database db deployment deployments disk disks ec2 ecr ecs eks endpoint events functions group
 iam id identifier image images index instance instances job jobs lambda machine model module namespace namespaces
 network nodes ns package packages pages pod pods policy project projects pv pvc queue rds region registry repo
 repository resource role rule rules s3 schema secrets service services snapshot sql stack state storage svc system
 table task tasks template tool topic url volume volumes workflow workspace
`

const optionWords = `
 abort accept after all allow arg author auto base before body cached chdir color confirm count current decorate
 depth dir directory dry empty env error exclude extra fail failed ffdx field file files follow force from frozen
 fssl full global graph hard header host ignore ignored iname include input insecure interactive json keep label
 lease level limit line lines lockfile loss match max maxdepth message mindepth mirror mixed mode mtime name names
 newer no not of oneline only option orphans ours output overwrite paginate path porcelain port prefix preserve
 pretty print print0 profile query quiet race recursive regex short silent since size skip soft staged stdin tags
 target theirs title to type unified untracked upstream user username value values var verbose wait with without
`

const values = `
 default dev development false ftp github gs head home http https latest linux local main master mongodb none now off
 ok on origin postgresql preview prod production public staging true yes
`

const fileWords = `
 bak bin coverage css csv dist doc docs env exe html js jsonl jsx lib lock md modules pem ps1 py pyc rb rs script
 scripts sqlite src temp tests tmp toml ts txt vendor xml yaml yml zero
`

// secretNames announce a secret. They show in the name of an option or a variable, and nowhere else.
const secretNames = `
 apikey auth authorization authtoken bearer credential credentials key nugetapikey otp pass passphrase passwd
 password pat pgpassword pin pw pwd secret token
`
