# Installs guard and joins its channel. `guard release publish` fills in the hashes and the key.
#
#   irm https://HOST/PATH/install.ps1 | iex
#
# Set GUARD_CHANNEL when no address was published, GUARD_CHANNEL_TOKEN for a private channel,
# and GUARD_FLEET to enrol with a fleet server.
& {
  $ErrorActionPreference = 'Stop'
  $ProgressPreference = 'SilentlyContinue'
  $channel = if ($env:GUARD_CHANNEL) { $env:GUARD_CHANNEL } else { '@CHANNEL@' }
  $rootKey = '@ROOT_KEY@'
  $binaries = '@BINARIES@'

  if (-not $channel) { $channel = $PSScriptRoot }
  if (-not $channel) { throw "Set `$env:GUARD_CHANNEL to the channel's address." }
  $platform = 'windows/' + $env:PROCESSOR_ARCHITECTURE.ToLower()
  $entry = $binaries -split '\r?\n' | Where-Object { $_.StartsWith("$platform ") }
  if (-not $entry) { throw "This channel has no binary for $platform." }
  $null, $name, $hash = $entry -split ' '

  $scratch = New-Item -ItemType Directory -Path (Join-Path ([IO.Path]::GetTempPath()) ([Guid]::NewGuid()))
  $binary = Join-Path $scratch 'guard.exe'
  try {
    if ($channel -match '://') {
      $address = [Uri]($channel.TrimEnd('/') + "/$name")
      if ($address.Scheme -ne 'https' -and -not $address.IsLoopback) { throw 'Plain HTTP is for loopback only; use https://.' }
      # PowerShell drops this header when it follows a redirect.
      $headers = if ($env:GUARD_CHANNEL_TOKEN) { @{ Authorization = "Bearer $env:GUARD_CHANNEL_TOKEN" } } else { @{} }
      Invoke-WebRequest -UseBasicParsing -Uri $address -Headers $headers -OutFile $binary -TimeoutSec 600
    } else {
      Copy-Item -LiteralPath (Join-Path $channel $name) -Destination $binary
    }
    if ((Get-FileHash -LiteralPath $binary -Algorithm SHA256).Hash -ne $hash) {
      throw "$name does not have the SHA-256 hash that this script pins; nothing was installed."
    }
    $options = @('install', '--channel', $channel, '--root-key', $rootKey)
    if ($env:GUARD_FLEET) { $options += '--fleet', $env:GUARD_FLEET }
    & $binary @options
    if ($LASTEXITCODE -ne 0) { throw 'guard install failed.' }
  } finally {
    Remove-Item -Recurse -Force -LiteralPath $scratch
  }
}
