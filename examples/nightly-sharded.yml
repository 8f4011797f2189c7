# nightly.yml for a scrape that is too much work for one machine: four jobs each do a share, and a fifth joins them.
# The shards divide the template's rate among them, so the site gets no more requests a second than from one job.
#
# Each shard's state lies in the Actions cache and may hold a live sign-in, so keep a scrape that signs in to a private
# repository. The artifacts that take the shards to the merge leave the sign-in out.
name: Nightly scrape in shards

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly-scrape

jobs:
  # GitHub switches off the schedules of a public repository after 60 days with no activity, and an unchanged site
  # makes no commit. Enabling the workflow again starts that count anew.
  keep-schedule:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    permissions:
      actions: write
    steps:
      - run: gh api --method PUT "repos/$GITHUB_REPOSITORY/actions/workflows/$(basename "${GITHUB_WORKFLOW_REF%%@*}")/enable"
        env:
          GH_TOKEN: ${{ github.token }}

  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      I: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npx deepcrawl setup

      # The committed downloads are every shard's, and an old copy must not travel to the merge beside a new one.
      - run: rm -rf data/site.files

      - name: Restore the shard's state
        uses: actions/cache/restore@v5
        with:
          path: |
            shard-${{ matrix.shard }}
            data/site.files
          key: shard-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: shard-${{ matrix.shard }}-

      # Every shard names the same --out as the merge, because records hold the paths of their downloads.
      # GitHub ends a job after six hours. A shard that pauses sooner keeps its state, and carries on the next night.
      - name: Scrape a share
        id: scrape
        run: >-
          npx deepcrawl run site.yaml --for 5h
          --shard "$I/$N" --state "shard-$I" --out data/site.csv --summary "summary-$I.json"
        env:
          N: ${{ strategy.job-total }}
          # One line for each ${env.NAME} in the template.
          SITE_PASSWORD: ${{ secrets.SITE_PASSWORD }}

      - name: Save the shard's state
        if: always() && steps.scrape.outcome != 'skipped'
        uses: actions/cache/save@v5
        with:
          path: |
            shard-${{ matrix.shard }}
            data/site.files
          key: shard-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}

      # Screenshots of gaps stay with the shard, so it has a report of its own.
      - name: Write the shard's report
        if: always() && hashFiles('summary-*.json') != ''
        run: npx deepcrawl report site.yaml --state "shard-$I" --out "reports/shard-$I.html"

      # With no summary the run never began, and the restored state is last night's. It must not pass for tonight's.
      - name: Hand the state and the downloads to the merge
        if: always() && hashFiles('summary-*.json') != ''
        uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          overwrite: true
          retention-days: 1
          path: |
            shard-${{ matrix.shard }}/*/state.sqlite*
            data/site.files
            reports

  merge:
    needs: shard
    # A shard that failed or is missing becomes a gap, and the merge then exits 3.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - run: npm ci

      - name: Restore the history
        uses: actions/cache/restore@v5
        with:
          path: .deepcrawl
          key: merged-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: merged-

      - name: Fetch the shards, with their downloads
        uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true

      - name: Merge
        id: merge
        run: npx deepcrawl merge site.yaml shard-* --out data/site.csv

      - name: Save the history
        if: always() && steps.merge.outcome != 'skipped'
        uses: actions/cache/save@v5
        with:
          path: .deepcrawl
          key: merged-${{ github.run_id }}-${{ github.run_attempt }}

      # Reached only after exit 0. An unchanged site gives the same bytes, and so no commit.
      - name: Commit changed data
        run: |
          git add data
          git diff --cached --quiet && exit 0
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git commit --message "Update the data of $(date --utc +%F)"
          git pull --rebase
          git push

      - name: Write the report
        if: always() && steps.merge.outcome != 'skipped'
        run: npx deepcrawl report site.yaml --out reports/merged.html

      - name: Upload the reports, and what a failed merge gathered
        if: always() && steps.merge.outcome != 'skipped'
        uses: actions/upload-artifact@v6
        with:
          name: report
          overwrite: true
          path: |
            reports
            data/*.partial.*
