#!/usr/bin/env bash
# Checks every finished list. usage: finished.sh LIBRARY host|cuda|live|recorded [host|cuda]
set -eu
library=$(realpath "$1")
cd "$(dirname "$0")"
export PYTHONDONTWRITEBYTECODE=1
exact='^nppim:|Filter(Min|Max|Median|Box)'

check() {
    local run=(python3 conform.py check "$library" --excuse=differences.tsv "$@")
    run+=(--excuse=differences/{colour,geometry,filters,formats,matching,detection,statistics,signal-{pointwise,statistics}}.tsv)
    # Here a float sum may round to the other side of an integer than NPP's. Nothing else may.
    "${run[@]}" --list=lists/{first,colour,geometry,filters,formats,matching,detection}.txt --only "^(?!.*($exact))nppi(f|cc|g|st):"
    "${run[@]}" --list=lists/{first,pointwise,filters,statistics,signal-{pointwise,statistics}}.txt --only "^(?!nppif:)|$exact" --strict
}

# These are never run live, where NPP's results change from run to run and its flood fill may not end.
check_regions() {
    python3 conform.py check "$library" --excuse=differences/{regions,contours}.tsv --list=lists/{regions,contours}.txt --strict "$@"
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
    check_regions --memory "$2"
    check_releases --memory "$2"
    python3 signal_values.py "$library" --memory "$2"
    python3 signal_statistics.py "$library" --memory "$2"
    python3 signal_statistics.py "$library" --memory "$2" --long
    python3 agree.py "$library" --memory "$2"
    python3 overlap.py "$library" --memory "$2"
    python3 bounds.py "$library"
    python3 misuse.py "$library"
    ;;
recorded)
    check --memory "${3-host}"
    check_regions --memory "${3-host}"
    check_releases --memory "${3-host}"
    ;;
live)
    check --memory cuda --live --size 333 77 --seed 5
    check --memory cuda --live --size 1027 9 --seed 2
    check --memory cuda --live --size 57 23 --seed 3 --draws 2
    ;;
*) exit 2 ;;
esac
