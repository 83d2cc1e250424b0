#!/bin/sh
# << text("about_site") >>
set -eu

pip install "$(echo .grader/*.whl)[site]"

set -f
# shellcheck disable=SC2046
grader site --lang << lang >> -- public $(echo "$SITE_EXERCISES" | tr ',\r' '  ')
