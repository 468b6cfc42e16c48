name: mcpassay
description: Review an MCP server's code without running it, and send the findings to code scanning.
branding:
  icon: shield
  color: blue

inputs:
  target:
    description: What to review, one target a line.
    default: "."
  fail-on:
    description: The least severity that fails the job, out of info, low, medium, high and critical.
    default: high
  config:
    description: A config with your suppressions and answers.
    default: ""
  baseline:
    description: A baseline. Only findings that it does not hold fail the job.
    default: ""
  offline:
    description: With true, the review uses no network.
    default: "false"
  sarif-file:
    description: Where to write the SARIF. By default, in the runner's temporary folder.
    default: ""
  upload:
    description: With true, the SARIF goes to code scanning, which needs write permission for security-events.
    default: "true"
  category:
    description: Tells this analysis from your others in code scanning.
    default: mcpassay
  review:
    description: With false, it only puts mcpassay on the PATH of later steps.
    default: "true"

outputs:
  exit-code:
    description: The exit code of the review.
    value: ${{ steps.review.outputs.exit-code }}
  sarif-file:
    description: The SARIF file, if one was written.
    value: ${{ steps.review.outputs.sarif-file }}

# Inputs reach the scripts only as variables, so that none can become code.
runs:
  using: composite
  steps:
    - name: Build mcpassay
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm ci --ignore-scripts --include=dev --no-audit --no-fund
        node scripts/build.mjs --no-types

    - name: Put it on the PATH
      shell: bash
      run: |
        bin="$RUNNER_TEMP/mcpassay-bin"
        mkdir -p "$bin"
        printf '#!/usr/bin/env bash\nexec %q %q "$@"\n' "$(command -v node)" "$GITHUB_ACTION_PATH/dist/cli.cjs" > "$bin/mcpassay"
        chmod +x "$bin/mcpassay"
        echo "$bin" >> "$GITHUB_PATH"

    - name: Review
      id: review
      if: inputs.review != 'false'
      shell: bash
      env:
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_OFFLINE: ${{ inputs.offline }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        refuse() { echo "::error::$1"; exit 2; }
        args=()
        while read -r target; do
          target="${target%$'\r'}"
          if [[ "$target" == -* ]]; then refuse "A target cannot start with a hyphen. Write ./ before it."; fi
          if [[ -n "$target" ]]; then args+=("$target"); fi
        done <<< "$INPUT_TARGET"
        if [[ ${#args[@]} == 0 ]]; then refuse "The input target is empty. Give . for the whole checkout."; fi
        args+=("--fail-on=$INPUT_FAIL_ON")
        if [[ -n "$INPUT_CONFIG" ]]; then args+=("--config=$INPUT_CONFIG"); else args+=(--no-config); fi
        if [[ -n "$INPUT_BASELINE" ]]; then args+=("--baseline=$INPUT_BASELINE"); fi
        case "$INPUT_OFFLINE" in
          true) args+=(--offline) ;;
          false) ;;
          *) refuse "The input offline takes true or false." ;;
        esac
        sarif="${INPUT_SARIF_FILE:-$RUNNER_TEMP/mcpassay.sarif}"
        if [[ "$sarif" == *[$'\r\n']* ]]; then refuse "The input sarif-file takes one line."; fi
        # One that the checkout holds, or an earlier step left, must not pass for this review's.
        rm -f -- "$sarif"

        # Messages quote the reviewed code, which must not give commands to the runner.
        token="$(node -p 'crypto.randomUUID()')"
        echo "::stop-commands::$token"
        code=0
        mcpassay review "${args[@]}" --format=sarif "--output=$sarif" || code=$?
        echo "::$token::"
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        if [[ -s "$sarif" ]]; then
          echo "sarif-file=$sarif" >> "$GITHUB_OUTPUT"
          mcpassay review "${args[@]}" --format=markdown 2> /dev/null | head -c 1000000 >> "$GITHUB_STEP_SUMMARY" || true
        fi

    - name: Upload the findings
      if: inputs.upload != 'false' && steps.review.outputs.sarif-file != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.review.outputs.sarif-file }}
        category: ${{ inputs.category }}

    - name: Give the verdict
      if: inputs.review != 'false'
      shell: bash
      env:
        CODE: ${{ steps.review.outputs.exit-code }}
      run: |
        case "$CODE" in
          0) exit 0 ;;
          1) echo "::error::mcpassay found a flaw. See the job's summary." ;;
          3) echo "::error::mcpassay could not tell whether a server is safe. See the job's summary." ;;
          *) echo "::error::mcpassay could not finish its review. See the log above." ;;
        esac
        exit "$CODE"
