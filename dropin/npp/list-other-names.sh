#!/usr/bin/env bash
# Prints other-names.tsv: what NVIDIA's libraries export beyond api.tsv's names and their twins without _Ctx.
# usage: list-other-names.sh FOLDER... >other-names.tsv, with a folder of libnpp*.so.* for every release.
set -euo pipefail
export LC_ALL=C
api=$(dirname "$0")/../../tools/conformance/api.tsv

exported=$(for folder in "$@"; do
    for file in "$folder"/libnpp*.so.*; do
        library=${file##*/lib}
        nm -D --defined-only "$file" | awk -v library="${library%%.*}" '$2 != "A" { sub(/@.*/, "", $3); print $3 "\t" library }'
    done
done | sort -u)
printf 'function\tlibrary\n'
comm -23 <(echo "$exported") <(cut -f1,2 "$api" | sed 'p; s/_Ctx\t/\t/' | sort -u)
