# << text("about_site") >>
name: << text("site_title") >>
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  site:
    if: vars.SITE_EXERCISES != '' && github.ref_name == github.event.repository.default_branch
{% include "teacher/github-install.yml" %}      - run: sh .grader/site.sh
        env:
          SITE_EXERCISES: ${{ vars.SITE_EXERCISES }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: public/
  publish:
    needs: site
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
