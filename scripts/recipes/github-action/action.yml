name: Set up guard
description: Installs guard and registers it with the job's coding agents. Put it after the step that installs them.
inputs:
  channel:
    description: The address of the team's channel, which holds install.sh, or github://HOST/OWNER/REPOSITORY
    required: true
  token:
    description: The token of a private channel
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      env:
        GUARD_CHANNEL: ${{ inputs.channel }}
        GUARD_CHANNEL_TOKEN: ${{ inputs.token }}
      run: sh "$GITHUB_ACTION_PATH/install.sh"
