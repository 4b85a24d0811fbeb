#!/usr/bin/env bash
# Checks every finished list. usage: finished.sh LIBRARY host|cuda|recorded|live
set -eu
library=$(realpath "$1")
cd "$(dirname "$0")"
export PYTHONDONTWRITEBYTECODE=1
exact='^nppim:|Filter(Min|Max|Median|Box)'

check() {
    # A filter's float sum may round to the other side of an integer than NPP's. Nothing else may.
    python3 conform.py check "$library" --excuse differences.tsv --list lists/first.txt --only '^nppif:' "$@"
    python3 conform.py check "$library" --excuse differences.tsv --list lists/first.txt --list lists/pointwise.txt \
        --only '^(?!nppif:)' --strict "$@"
    for family in colour geometry; do
        python3 conform.py check "$library" --excuse differences/$family.tsv --list lists/$family.txt "$@"
    done
    python3 conform.py check "$library" --excuse differences/filters.tsv --list lists/filters.txt --only "^(?!.*($exact))" "$@"
    python3 conform.py check "$library" --excuse differences/filters.tsv --list lists/filters.txt --only "$exact" --strict "$@"
    python3 conform.py check "$library" --excuse differences/statistics.tsv --list lists/statistics.txt --strict "$@"
    python3 conform.py check "$library" --excuse differences/regions.tsv --list lists/regions.txt --strict "$@"
    python3 conform.py check "$library" --excuse differences/contours.tsv --list lists/contours.txt --strict "$@"
    python3 conform.py check "$library" --excuse differences/signal-statistics.tsv --list lists/signal-statistics.txt --strict "$@"
    python3 conform.py check "$library" --excuse differences/formats.tsv --list lists/formats.txt "$@"
    python3 conform.py check "$library" --excuse differences/matching.tsv --list lists/matching.txt "$@"
}

# Each of these recordings has the functions whose results differ from those of NPP 13.0.1.
check_releases() {
    local excuses=(--excuse=differences/{colour,geometry,statistics,releases}.tsv)
    for recording in releases/*.xz; do
        OXPP_NPP_RELEASE=$(basename "$recording" .xz) python3 conform.py check "$library" --recording "$recording" \
            --only 'nppi(cc|g):|HistogramEven' "${excuses[@]}" "$@"
    done
}

case $2 in
host | cuda)
    [ "$2" = cuda ] || python3 excuses.py
    check --memory "$2"
    check_releases --memory "$2"
    python3 signal_statistics.py "$library" --memory "$2"
    python3 signal_statistics.py "$library" --memory "$2" --long
    python3 agree.py "$library" --memory "$2"
    python3 overlap.py "$library" --memory "$2"
    python3 bounds.py "$library"
    python3 misuse.py "$library"
    ;;
recorded)
    check --memory host
    check_releases --memory host
    ;;
live)
    check --memory cuda --live --size 333 77 --seed 5
    check --memory cuda --live --size 1027 9 --seed 2
    check --memory cuda --live --size 57 23 --seed 3 --draws 2
    ;;
*) exit 2 ;;
esac
