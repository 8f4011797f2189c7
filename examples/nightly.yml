# A nightly scrape on GitHub Actions. Copy this file to .github/workflows/ in a repository that has a template,
# site.yaml, and deepcrawl among the dependencies in its package.json and package-lock.json.
#
# The state lies in the repository's Actions cache between runs. It holds the records and, if the template has `login`,
# a live sign-in. Every workflow of the repository can read that cache, those of pull requests from forks too, so keep
# a scrape that signs in to a private repository. GitHub drops a cache that has not been used for seven days; the next
# run then has no history, and reports every record as added.
name: Nightly scrape

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: write

# Two runs at once would each start from the same state, and double the load on the site.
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

  scrape:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npx deepcrawl setup

      # Downloads are kept too, so that a later run need not fetch them again.
      - name: Restore the state
        uses: actions/cache/restore@v5
        with:
          path: |
            .deepcrawl
            data/site.files
          key: deepcrawl-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: deepcrawl-

      # GitHub ends a job after six hours. Stopping sooner leaves time to save the state, and the next run carries on.
      # Exit 6 says that the run has paused, which is no failure.
      - name: Scrape
        id: scrape
        run: |
          code=0
          npx deepcrawl run site.yaml --for 5h --out data/site.csv || code=$?
          echo "code=$code" >> "$GITHUB_OUTPUT"
          [ "$code" = 6 ] || exit "$code"
        env:
          # One line for each ${env.NAME} in the template.
          SITE_PASSWORD: ${{ secrets.SITE_PASSWORD }}

      - name: Save the state
        if: always() && steps.scrape.outcome != 'skipped'
        uses: actions/cache/save@v5
        with:
          path: |
            .deepcrawl
            data/site.files
          key: deepcrawl-${{ github.run_id }}-${{ github.run_attempt }}

      # An unchanged site gives the same bytes, and so no commit.
      - name: Commit changed data
        if: steps.scrape.outputs.code == '0'
        run: |
          git add data
          git diff --cached --quiet && exit 0
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git commit --message "Update the data of $(date --utc +%F)"
          git pull --rebase
          git push

      - name: Write the report
        if: always() && steps.scrape.outcome != 'skipped'
        run: npx deepcrawl report site.yaml --out report.html

      - name: Upload the report, and what a failed run gathered
        if: always() && steps.scrape.outcome != 'skipped'
        uses: actions/upload-artifact@v6
        with:
          name: report
          overwrite: true
          path: |
            report.html
            data/*.partial.*
