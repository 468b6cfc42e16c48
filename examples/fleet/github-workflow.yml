# Reviews servers.txt on three runners, and merges their reports. Save it under .github/workflows/.
# Replace OWNER/mcpassay@COMMIT with where you keep mcpassay, at a commit that you trust.
name: Review our MCP servers

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/mcpassay@COMMIT
        with:
          review: false
      - name: Review one shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # A shard has done its part once its report is there. The merge gives the verdict.
        run: |
          mcpassay review --from servers.txt --shard "$SHARD/$SHARDS" --output "shard-$SHARD.json" > /dev/null ||
            test -s "shard-$SHARD.json"
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  merge:
    needs: review
    # Also after a shard has failed: the summary then names it as missing.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/mcpassay@COMMIT
        with:
          review: false
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Fetch the last run's report
        uses: actions/cache/restore@v5
        with:
          path: last.json
          key: mcpassay-fleet-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: mcpassay-fleet-
      - name: Merge
        run: |
          since=()
          if [ -s last.json ]; then since=(--since last.json); fi
          mcpassay merge shard-*.json --output fleet.json > /dev/null || test -s fleet.json
          for summary in fleet.html fleet.csv fleet.md; do
            mcpassay merge fleet.json "${since[@]}" --output "$summary" > /dev/null || test -s "$summary"
          done
          cat fleet.md >> "$GITHUB_STEP_SUMMARY"
          cp fleet.json last.json
      - uses: actions/cache/save@v5
        with:
          path: last.json
          key: mcpassay-fleet-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        with:
          name: fleet
          path: fleet.*
      - name: Give the verdict
        run: mcpassay merge fleet.json > /dev/null
