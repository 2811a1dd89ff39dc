#!/usr/bin/env bash
# The tutorial's programs in C. Its page and the recipes show only their code, and what they print.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
top=$(dirname "$0")/../..

for job in '1 single' '3 ranks' '4 ranks 2' '7 ranks' '3 device' '3 fused'; do
    read -r ranks program argument <<<"$job"
    expect 0 '^correct$' on "$ranks" "examples/tutorial/$program" ${argument:+"$argument"}
    cat "$scratch/output" >>"$scratch/printed"
done
shows '^(in|out)put ' text "$scratch/printed" "$top/doc/tutorial.md"

cat "$top"/examples/tutorial/*.{c,h,py} >"$scratch/code"
shows . 'c|python' "$scratch/code" "$top"/doc/{tutorial,recipes}.md
