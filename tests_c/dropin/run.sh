#!/usr/bin/env bash
# Takes each route of docs/switching.md with no GPU. The parts that it sources share its variables and its folder.
# usage: run.sh PREFIX TOOLKITS [NVCC], where TOOLKITS has a folder of NVIDIA's wheels for each of several releases.
set -euo pipefail
prefix=$(realpath "$1") toolkits=$(realpath "$2") nvcc=${3-}
tests=$(dirname "$(realpath "$0")")
declare -A wheels=([13]=$toolkits/13.0/nvidia [12]=$toolkits/12.4/nvidia)
npp=$prefix/lib/oxpp/npp cudart=$prefix/lib/oxpp/host-cudart
names=(nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps)
cc=("${CC:-cc}" -Wall -Wextra -Werror) cxx=("${CXX:-c++}" -Wall -Wextra -Werror -x c++)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset OXPP_BACKEND OXPP_LOG OXPP_NPP_RELEASE

# expect WHAT OUTPUT COMMAND...: the command succeeds and prints just that, so the loader warned of nothing.
expect() {
    local got
    got=$("${@:3}" 2>&1) && [ "$got" = "$2" ] && echo "ok: $1" && return
    printf 'FAILED: %s\n%s\n' "$1" "$got"
    exit 1
}
status_of() { "$@" >/dev/null 2>&1 && echo 0 || echo $?; }
on_oxpp() { LD_LIBRARY_PATH=$npp:$cudart "$@"; }
lacking() { printf 'oxpp: %s is not implemented\nright' "$1"; }

# The names that the shared libraries define, each with its version.
exports() { nm -D --defined-only "$@" | awk 'NF == 3 && $2 != "A" { print $3 }' | sort; }

for part in linking loading cmake check releases; do
    source "$tests/$part.sh"
done
